#include "toolchain/Pruning.h"
#include "support/Trees.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"
#include <atomic>
#include <filesystem>

namespace ksplit::toolchain {
namespace {
namespace files = std::filesystem;

struct CacheEntry {
  files::file_time_type Used;
  files::path Path;
  uint64_t Bytes = 0;
};

/// The folder may hold the user's files too.
bool isKey(const std::string &Name) {
  constexpr size_t Digits = 40;
  return Name.size() == Digits && llvm::all_of(Name, llvm::isHexDigit);
}

std::vector<CacheEntry> listEntries(const std::string &Folder) {
  constexpr uint64_t BlockBytes = 4096;
  std::vector<CacheEntry> Entries;
  std::error_code Failure;
  for (files::directory_iterator Next(Folder, Failure), End;
       !Failure && Next != End; Next.increment(Failure)) {
    if (!isKey(Next->path().filename()))
      continue;
    std::error_code Gone;
    CacheEntry Entry{Next->last_write_time(Gone), Next->path()};
    for (const std::string &File : filesAt(Next->path().string()))
      if (uint64_t Bytes = files::file_size(File, Gone); !Gone)
        Entry.Bytes += llvm::alignTo(Bytes, BlockBytes);
    Entries.push_back(std::move(Entry));
  }
  return Entries;
}

uint64_t limitOfCache() {
  uint64_t Megabytes = 2048;
  llvm::to_integer(llvm::sys::Process::GetEnv("KSPLIT_CACHE_MB").value_or(""),
                   Megabytes, 10);
  return llvm::SaturatingMultiply<uint64_t>(Megabytes, 1 << 20);
}

} // namespace

void prune(const std::string &Folder, uint64_t MostBytes) {
  std::vector<CacheEntry> Entries = listEntries(Folder);
  std::ranges::sort(Entries, std::greater(), &CacheEntry::Used);
  auto Lately = files::file_time_type::clock::now() - std::chrono::hours(1);
  uint64_t Bytes = 0;
  for (const CacheEntry &Entry : Entries) {
    Bytes += Entry.Bytes;
    std::error_code Ignored;
    if (Bytes <= MostBytes ||
        (Entry.Used > Lately && files::is_directory(Entry.Path, Ignored)))
      continue;
    // A half-removed tree must not pass for whole.
    files::remove(Entry.Path / "whole", Ignored);
    files::remove_all(Entry.Path, Ignored);
  }
}

void pruneIfDue(const std::string &Folder, uint64_t AddedBytes) {
  static std::atomic<uint64_t> SinceLast = 0;
  uint64_t Limit = limitOfCache();
  std::string Mark = joinPath(Folder, "pruned");
  std::error_code Missing;
  auto Last = files::last_write_time(Mark, Missing);
  SinceLast += AddedBytes;
  if (SinceLast < Limit / 10 && !Missing &&
      files::file_time_type::clock::now() - Last < std::chrono::minutes(5))
    return;
  SinceLast = 0;
  llvm::consumeError(writeFile(Mark, ""));
  prune(Folder, Limit);
}

} // namespace ksplit::toolchain

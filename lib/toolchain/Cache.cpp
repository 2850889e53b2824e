#include "toolchain/Cache.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

namespace ksplit::toolchain {

/// Empty if there is no cache.
static std::string entryFor(const std::string &Key) {
  if (auto Chosen = llvm::sys::Process::GetEnv("KSPLIT_CACHE_DIR"))
    return joinPath(canonicalPath(*Chosen), Key);
  llvm::SmallString<128> Folder;
  return llvm::sys::path::cache_directory(Folder)
             ? joinPath(joinPath(Folder, "ksplit"), Key)
             : "";
}

std::string digest(const Arguments &Words, const FileContents &Files) {
  llvm::BLAKE3 Hash;
  auto Add = [&](llvm::StringRef Text) {
    Hash.update(std::to_string(Text.size()) + ":");
    Hash.update(Text);
  };
  llvm::for_each(Words, Add);
  for (const auto &[Path, Content] : Files) {
    Add(Path);
    Add(Content);
  }
  return llvm::toHex(Hash.final<20>(), true);
}

std::optional<std::string> recall(const std::string &Key) {
  return llvm::expectedToOptional(readFile(entryFor(Key)));
}

void remember(const std::string &Key, llvm::StringRef Content) {
  if (std::string Entry = entryFor(Key); !Entry.empty())
    llvm::consumeError(writeFile(Entry, Content));
}

} // namespace ksplit::toolchain

#include "frontend/parse/ParseCache.h"
#include "model/Storage.h"
#include "support/Log.h"
#include "toolchain/Cache.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"
#include <mutex>

namespace ksplit::frontend {
namespace {
namespace zstd = llvm::compression::zstd;

uint64_t currentStampOf(const std::string &Path) {
  auto Content = llvm::MemoryBuffer::getFile(Path);
  return Content ? llvm::xxh3_64bits((*Content)->getBuffer()) : 0;
}

/// As of the first time that this process asks, since most files are headers
/// that all sources share.
uint64_t stampOf(const std::string &Path) {
  static std::mutex Lock;
  static llvm::StringMap<uint64_t> ByPath;
  std::scoped_lock Hold(Lock);
  auto [Entry, IsNew] = ByPath.try_emplace(Path);
  if (IsNew)
    Entry->second = currentStampOf(Path);
  return Entry->second;
}

/// Stamps a file before Clang reads it, so a change in between is a miss later.
/// Paths that were not found count too: a new header may hide an old one.
class WatchedDisk : public llvm::vfs::ProxyFileSystem {
public:
  Stamps Seen;

  WatchedDisk() : ProxyFileSystem(llvm::vfs::createPhysicalFileSystem()) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &Path) override {
    note(Path);
    return ProxyFileSystem::status(Path);
  }
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const llvm::Twine &Path) override {
    note(Path);
    return ProxyFileSystem::openFileForRead(Path);
  }

private:
  void note(const llvm::Twine &Path) {
    llvm::SmallString<128> Whole;
    Path.toVector(Whole);
    std::ignore = makeAbsolute(Whole);
    Seen.emplace(Whole, stampOf(std::string(Whole)));
  }
};

std::string keyOf(const toolchain::Compilation &How,
                  const toolchain::Implied &Settings) {
  std::string Program = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  llvm::sys::fs::file_status Built;
  std::ignore = llvm::sys::fs::status(Program, Built);
  Arguments Words = {
      Program,
      std::to_string(Built.getSize()),
      std::to_string(
          Built.getLastModificationTime().time_since_epoch().count()),
      How.Source,
      How.Folder,
      Settings.Standard,
      Settings.HostHeaders,
      Settings.Relocatable ? "relocatable" : ""};
  for (const char *Name : {"CPATH", "CPLUS_INCLUDE_PATH"})
    Words.push_back(llvm::sys::Process::GetEnv(Name).value_or(""));
  for (const toolchain::DevicePass &Pass : Settings.Passes)
    llvm::append_range(Words, Pass.Preprocessor);
  for (const auto &[Name, Body] : Settings.Predefined)
    llvm::append_values(Words, Name, Body);
  return toolchain::digest(Words);
}

std::optional<model::Unit> recall(const std::string &Key, Stamps &Then) {
  std::string Entry = toolchain::recall(Key).value_or("");
  auto [Header, Packed] = llvm::StringRef(Entry).split('\n');
  auto [SizeText, Digest] = Header.split(' ');
  size_t Size = 0;
  llvm::SmallVector<uint8_t> Bytes;
  if (SizeText.getAsInteger(10, Size) ||
      Digest != toolchain::digest({SizeText.str(), Packed.str()}) ||
      llvm::errorToBool(
          zstd::decompress(llvm::arrayRefFromStringRef(Packed), Bytes, Size)))
    return std::nullopt;
  ArchiveReader Archive(llvm::toStringRef(Bytes));
  Archive.all(Then);
  for (const auto &[Path, Stamp] : Then)
    if (stampOf(Path) != Stamp)
      return std::nullopt;
  return model::load(Archive);
}

void remember(const std::string &Key, const Stamps &Seen,
              const model::Unit &Read) {
  ArchiveWriter Out;
  Out.all(Seen);
  model::store(Read, Out);
  llvm::SmallVector<uint8_t> Bytes;
  zstd::compress(llvm::arrayRefFromStringRef(Out.Bytes), Bytes,
                 zstd::BestSpeedCompression);
  std::string Size = std::to_string(Out.Bytes.size());
  std::string Packed = llvm::toStringRef(Bytes).str();
  toolchain::remember(Key, Size + " " + toolchain::digest({Size, Packed}) +
                               "\n" + Packed);
}

Stamps existingOf(Stamps Seen) {
  std::erase_if(Seen, [](const auto &Entry) { return Entry.second == 0; });
  return Seen;
}

} // namespace

llvm::Expected<model::Unit> parseOrRecall(const toolchain::Compilation &How,
                                          const toolchain::Implied &Settings,
                                          Undoer Undo, Stamps &Inputs) {
  std::string Key = keyOf(How, Settings);
  Stamps Seen;
  if (std::optional<model::Unit> Recalled = recall(Key, Seen)) {
    Inputs = existingOf(std::move(Seen));
    return std::move(*Recalled);
  }
  if (hasPassed(How.Until))
    return failForTime();
  logDetail("parsing " + How.Source);
  auto Disk = llvm::makeIntrusiveRefCnt<WatchedDisk>();
  auto Read = parse(How, Settings, Undo, Disk);
  Inputs = existingOf(Disk->Seen);
  // nvcc may have been stopped before it could judge the parse.
  if (hasPassed(How.Until)) {
    llvm::consumeError(Read.takeError());
    return failForTime();
  }
  // Otherwise the new text would be recalled once the edit is taken back.
  if (Read && !findChanged(Inputs))
    remember(Key, Disk->Seen, *Read);
  return Read;
}

std::string digestOf(const Stamps &Files) {
  ArchiveWriter Out;
  Out.all(Files);
  return toolchain::digest({Out.Bytes});
}

std::optional<std::string> findChanged(const Stamps &Files) {
  for (const auto &[Path, Stamp] : Files)
    if (currentStampOf(Path) != Stamp)
      return Path;
  return std::nullopt;
}

} // namespace ksplit::frontend

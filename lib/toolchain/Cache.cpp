#include "toolchain/Cache.h"
#include "support/Diagnostic.h"
#include "support/Interruption.h"
#include "toolchain/Pruning.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Regex.h"
#include <utime.h>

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
  std::string Entry = entryFor(Key);
  utime(Entry.c_str(), nullptr);
  return llvm::expectedToOptional(readFile(Entry));
}

void remember(const std::string &Key, llvm::StringRef Content) {
  if (std::string Entry = entryFor(Key); !Entry.empty()) {
    llvm::consumeError(writeFile(Entry, Content));
    pruneIfDue(parentPath(Entry), Content.size());
  }
}

static std::string markOfWhole(const std::string &Tree) {
  return joinPath(parentPath(Tree), "whole");
}

bool renewTree(const std::string &Folder) {
  utime(parentPath(Folder).c_str(), nullptr);
  return llvm::sys::fs::exists(markOfWhole(Folder));
}

llvm::Expected<std::string> keepTree(const FileTree &Files,
                                     const std::string &Root) {
  std::string Entry =
      entryFor(digest({"tree", Root, digest({}, Files.Links)}, Files.Files));
  if (Entry.empty() || llvm::sys::fs::create_directories(Entry))
    return fail(Problem::File, "the cache cannot be written",
                "set KSPLIT_CACHE_DIR to a folder that you can write");
  std::string Folder = canonicalPath("tree", Entry);
  PathLock Alone(Entry, /*Waits=*/true);
  if (renewTree(Folder))
    return Folder;
  if (llvm::Error Failure = updateCopy(Files, Root, Folder))
    return Failure;
  if (llvm::Error Failure = writeFile(markOfWhole(Folder), ""))
    return Failure;
  return Folder;
}

bool namesKeptTree(llvm::StringRef Text) {
  static const llvm::Regex Kept(
      llvm::Regex::escape(parentPath(canonicalPath(entryFor("key")))) +
      "/[0-9a-f]+/tree");
  return Kept.match(Text);
}

} // namespace ksplit::toolchain

#include "rewrite/Mirror.h"
#include "rewrite/MirrorListing.h"
#include "rewrite/MirrorUpdate.h"
#include "support/Diagnostic.h"
#include "support/Interruption.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include <filesystem>

namespace ksplit::rewrite {
namespace {
namespace files = std::filesystem;

/// A link that stays in the tree follows the copy; any other keeps its target.
files::path linkTarget(const files::path &Link, llvm::StringRef Root) {
  std::string Target = canonicalPath(Link.string());
  if (!isWithin(Target, Root))
    return Target;
  return relativePath(Target, Link.parent_path().string());
}

void copyTree(llvm::StringRef Root, const files::path &From,
              const files::path &To, const files::path &Skipped) {
  files::create_directories(To);
  for (const files::directory_entry &Entry : files::directory_iterator(From)) {
    files::path Copy = To / Entry.path().filename();
    if (Entry.is_symlink()) {
      files::create_symlink(linkTarget(Entry.path(), Root), Copy);
    } else if (Entry.is_directory()) {
      if (Entry.path() != Skipped && !isForeignFolder(Entry.path().string()))
        copyTree(Root, Entry.path(), Copy, Skipped);
    } else if (Entry.is_regular_file()) {
      files::copy_file(Entry.path(), Copy,
                       files::copy_options::overwrite_existing);
      if (!isSourceFile(Copy.string()))
        files::last_write_time(Copy, Entry.last_write_time());
    }
  }
}

/// The mark goes last, so that a kill on the way leaves it a draft.
void removeDraft(const std::string &Draft) {
  std::error_code Ignored;
  for (const auto &Entry : files::directory_iterator(Draft, Ignored))
    if (Entry.path().filename() != MirrorMark)
      files::remove_all(Entry.path(), Ignored);
  files::remove_all(Draft, Ignored);
}

/// One that a killed run left. It is marked as soon as it is made.
void removeOldDraft(const std::string &Draft) {
  if (PathLock Lock(Draft); Lock.isLost() || !files::is_directory(Draft))
    return;
  auto IsMark = [](const files::directory_entry &Entry) {
    return Entry.path().filename().string().starts_with(MirrorMark);
  };
  if (files::is_empty(Draft) ||
      std::any_of(files::directory_iterator(Draft), {}, IsMark))
    removeDraft(Draft);
}

} // namespace

llvm::Error checkMirrorDestination(llvm::StringRef Root,
                                   llvm::StringRef Destination) {
  std::string Shown = "'" + displayPath(Destination) + "'";
  if (isWithin(Root, Destination))
    return fail(Problem::Output,
                "the output folder " + Shown + " holds the sources",
                "name a new folder");
  std::error_code Failure;
  if (llvm::sys::fs::exists(Destination) &&
      !(files::is_directory(Destination.str(), Failure) &&
        files::is_empty(Destination.str(), Failure)) &&
      !llvm::sys::fs::exists(joinPath(Destination, MirrorMark)))
    return fail(Problem::Output, Shown + " exists, and ksplit did not write it",
                "name a new or empty folder");
  return llvm::Error::success();
}

llvm::Error markAsOurs(llvm::StringRef Folder) {
  return writeFile(joinPath(Folder, MirrorMark),
                   "ksplit wrote this folder and may write it again.\n");
}

llvm::Error writeMirror(llvm::StringRef Root, llvm::StringRef Destination,
                        const FileContents &Changes, IsUnedited Judge) {
  if (llvm::Error Failure = checkMirrorDestination(Root, Destination))
    return Failure;
  auto CannotWrite = [&](const std::string &Why) {
    return fail(Problem::Output,
                "cannot write to '" + displayPath(Destination) + "': " + Why,
                "name a folder that you can write");
  };
  std::string Draft = Destination.str() + ".ksplit-draft";
  try {
    removeOldDraft(Draft);
    files::create_directories(parentPath(Destination));
    if (!files::create_directory(Draft))
      return CannotWrite("'" + displayPath(Draft) + "' is in use");
    PathLock Lock(Draft);
    llvm::scope_exit Remove([&] { removeDraft(Draft); });
    if (llvm::Error Unwritten = markAsOurs(Draft))
      return Unwritten;
    copyTree(Root, Root.str(), Draft, Destination.str());
    for (const auto &[Path, Content] : Changes)
      if (llvm::Error Unwritten =
              writeFile(joinPath(Draft, relativePath(Path, Root)), Content))
        return Unwritten;
    return moveIntoMirror(Draft, Destination.str(), Judge);
  } catch (const files::filesystem_error &Error) {
    return CannotWrite(displayPath(Error.path1().string()) + ": " +
                       Error.code().message());
  }
}

} // namespace ksplit::rewrite

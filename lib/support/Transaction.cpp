#include "support/Transaction.h"
#include "support/Checksum.h"
#include "support/Diagnostic.h"
#include "support/Interruption.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

namespace ksplit {
namespace {
namespace fs = llvm::sys::fs;

/// Its records are "write CHECKSUM PATH" and "remove CHECKSUM PATH", with the
/// checksum of the file before, and last "commit". Each ends in a null.
constexpr const char *JournalName = ".ksplit-journal";
constexpr const char *Absent = "absent";

struct Change {
  std::string Path;
  std::string ChecksumBefore;
  bool Removes;
};

std::string stagedPathOf(const std::string &Path) {
  return joinPath(parentPath(Path),
                  "." + llvm::sys::path::filename(Path).str() + ".ksplit-new");
}

std::string checksumOnDisk(const std::string &Path) {
  return fs::exists(Path) ? checksumOfBytes(readFileOrNothing(Path)) : Absent;
}

llvm::Error cannotWrite(const std::string &Path, std::error_code Failure,
                        const char *Outcome) {
  return fail(Problem::File,
              "cannot write '" + displayPath(Path) + "': " + Failure.message(),
              Outcome);
}

std::error_code writeThrough(const std::string &Path, llvm::StringRef Content,
                             fs::CreationDisposition Disposition,
                             fs::OpenFlags Flags = fs::OF_None) {
  std::error_code Failure;
  llvm::raw_fd_ostream Out(Path, Failure, Disposition, fs::FA_Write, Flags);
  if (Failure)
    return Failure;
  Out << Content;
  Out.close();
  Failure = Out.error();
  Out.clear_error();
  return Failure;
}

std::error_code append(const std::string &Journal, llvm::StringRef Records) {
  return writeThrough(Journal, Records, fs::CD_OpenExisting, fs::OF_Append);
}

std::error_code stage(const std::string &Path, llvm::StringRef Content) {
  if (fs::is_directory(Path))
    return make_error_code(std::errc::is_a_directory);
  std::string Staged = stagedPathOf(Path);
  if (auto Failure = fs::create_directories(parentPath(Path)))
    return Failure;
  std::ignore = fs::remove(Staged);
  if (auto Failure = writeThrough(Staged, Content, fs::CD_CreateNew))
    return Failure;
  auto Permissions = fs::getPermissions(Path);
  return Permissions ? fs::setPermissions(Staged, *Permissions)
                     : std::error_code();
}

void tidyUp(const std::string &Folder, llvm::ArrayRef<Change> Changes) {
  for (const Change &Each : Changes) {
    std::ignore = fs::remove(stagedPathOf(Each.Path));
    // Only an empty folder can be removed.
    for (std::string Parent = parentPath(Each.Path);
         Parent != Folder && isWithin(Parent, Folder) &&
         !fs::is_symlink_file(Parent) && fs::is_directory(Parent) &&
         !fs::remove(Parent);)
      Parent = parentPath(Parent);
  }
  std::ignore = fs::remove(joinPath(Folder, JournalName));
}

llvm::Error finish(const std::string &Folder, llvm::ArrayRef<Change> Changes) {
  std::string Edited;
  for (const Change &Each : Changes) {
    std::string Staged = stagedPathOf(Each.Path);
    if (!fs::exists(Each.Removes ? Each.Path : Staged))
      continue;
    if (checksumOnDisk(Each.Path) != Each.ChecksumBefore)
      Edited = Each.Path;
    else if (auto Failure = Each.Removes ? fs::remove(Each.Path)
                                         : fs::rename(Staged, Each.Path))
      return cannotWrite(Each.Path, Failure,
                         "mend that; the next run of ksplit writes the rest");
  }
  tidyUp(Folder, Changes);
  if (Edited.empty())
    return llvm::Error::success();
  return fail({{Edited},
               Problem::Output,
               "it was edited before ksplit had rewritten all files, so it "
               "stays as it is and the others are rewritten",
               "run that command of ksplit again"});
}

} // namespace

llvm::Error recoverFolder(const std::string &Folder) {
  std::string Journal = joinPath(Folder, JournalName);
  PathLock Lock(Journal, /*Waits=*/true);
  if (Lock.isLost())
    return llvm::Error::success();
  auto Records = readFile(Journal);
  if (!Records)
    return Records.takeError();
  std::vector<Change> Changes;
  bool IsCommitted = false;
  for (llvm::StringRef Record : llvm::split(*Records, '\0')) {
    auto [Action, Rest] = Record.split(' ');
    auto [Checksum, Name] = Rest.split(' ');
    IsCommitted |= Record == "commit";
    if (std::string Path = namedPath(Name, Folder);
        !Name.empty() && isWithin(Path, Folder))
      Changes.push_back({Path, Checksum.str(), Action == "remove"});
  }
  DeferredSignals Deferred;
  if (IsCommitted)
    return finish(Folder, Changes);
  tidyUp(Folder, Changes);
  return llvm::Error::success();
}

llvm::Error commitFiles(const std::string &Folder, const FileContents &Written,
                        const std::set<std::string> &Removed) {
  if (llvm::Error Failure = recoverFolder(Folder))
    return Failure;
  std::vector<Change> Changes;
  for (const auto &[Path, Content] : Written)
    if (std::string Old = checksumOnDisk(Path); Old != checksumOfBytes(Content))
      Changes.push_back({Path, Old, false});
  // New files come first and removals last, so that no file ever includes what
  // is not there.
  std::ranges::partition(Changes, [](const Change &Each) {
    return Each.ChecksumBefore == Absent;
  });
  for (const std::string &Path : Removed)
    Changes.push_back({Path, checksumOnDisk(Path), true});
  if (Changes.empty())
    return llvm::Error::success();
  std::string Records;
  for (const Change &Each : Changes)
    Records += (Each.Removes ? "remove " : "write ") + Each.ChecksumBefore +
               " " + relativePath(Each.Path, Folder) + '\0';

  constexpr const char *Untouched = "no file has been changed";
  DeferredSignals Deferred;
  std::string Journal = joinPath(Folder, JournalName);
  std::ignore = fs::create_directories(Folder);
  if (auto Failure = writeThrough(Journal, "", fs::CD_CreateNew))
    return cannotWrite(Journal, Failure, Untouched);
  PathLock Lock(Journal, /*Waits=*/true);
  if (Lock.isLost())
    return fail(Problem::Output,
                "another ksplit is at work in '" + Folder + "'", Untouched);
  auto GiveUp = [&](const std::string &Path, std::error_code Failure) {
    tidyUp(Folder, Changes);
    return cannotWrite(Path, Failure, Untouched);
  };
  if (auto Failure = append(Journal, Records))
    return GiveUp(Journal, Failure);
  for (const Change &Each : Changes)
    if (!Each.Removes)
      if (auto Failure = stage(Each.Path, Written.at(Each.Path)))
        return GiveUp(Each.Path, Failure);
  if (auto Failure = append(Journal, std::string("commit") + '\0'))
    return GiveUp(Journal, Failure);
  return finish(Folder, Changes);
}

} // namespace ksplit

#include "rewrite/MirrorUpdate.h"
#include "rewrite/MirrorListing.h"
#include "support/Diagnostic.h"
#include "support/Interruption.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include <filesystem>

namespace ksplit::rewrite {
namespace {
namespace files = std::filesystem;

void moveTree(const files::path &From, const files::path &To) {
  if (!files::is_directory(files::symlink_status(From)) ||
      !files::is_directory(files::symlink_status(To))) {
    if (files::is_directory(files::symlink_status(From)))
      files::remove(To);
    files::rename(From, To);
    return;
  }
  for (const files::directory_entry &Entry : files::directory_iterator(From))
    moveTree(Entry.path(), To / Entry.path().filename());
}

bool isPresent(const files::path &Path) {
  return files::exists(files::symlink_status(Path));
}

bool isFolder(const files::path &Path) {
  return files::is_directory(files::symlink_status(Path));
}

/// An object, a library or a program, which a build makes again.
bool isBuildProduct(const std::string &Path) {
  using llvm::file_magic;
  file_magic Kind;
  return files::is_regular_file(files::symlink_status(Path)) &&
         !llvm::identify_magic(Path, Kind) &&
         llvm::is_contained({file_magic::archive, file_magic::elf_relocatable,
                             file_magic::elf_executable,
                             file_magic::elf_shared_object},
                            Kind);
}

class MirrorUpdate {
public:
  MirrorUpdate(std::string Draft, std::string Mirror, IsUnedited Judge)
      : Draft(std::move(Draft)), Mirror(std::move(Mirror)), Judge(Judge),
        Before(MirrorListing::read(this->Mirror)),
        After(MirrorListing::scan(this->Draft)) {}

  llvm::Error apply() {
    if (!files::exists(Mirror))
      return create();
    examineTree("");
    std::vector<std::string> Gone;
    for (const std::string &Name : llvm::make_first_range(Before.Checksums))
      if (std::string Path = joinPath(Mirror, Name);
          !After.Checksums.contains(Name) && isPresent(Path) &&
          !isFolder(Path) && namedPath(Path) == Path) {
        examineFile(Name);
        Gone.push_back(Path);
      }
    if (!Edited.empty())
      return refuse();

    // All that needs room on the disk is written first. The interim
    // listing lets the next run know the files of an update that was killed.
    Replaced.add(After);
    std::string Interim = Draft + "/.ksplit-interim";
    std::string Final = Draft + "/.ksplit-final";
    std::string Mark = Draft + "/.ksplit-mark";
    files::copy_file(joinPath(Draft, MirrorMark), Mark);
    for (const auto &[Path, Listing] :
         {std::pair(Interim, &Replaced), {Final, &After}})
      if (llvm::Error Failure = writeFile(Path, Listing->print()))
        return Failure;
    DeferredSignals Deferred;
    std::string ListingPath = joinPath(Mirror, MirrorListing::FileName);
    files::rename(Mark, joinPath(Mirror, MirrorMark));
    files::rename(Interim, ListingPath);
    for (const std::string &Path : Gone)
      files::remove(Path);
    for (const std::string &Name : namesIn(""))
      if (std::string From = joinPath(Draft, Name); From != Final)
        moveTree(From, joinPath(Mirror, Name));
    files::rename(Final, ListingPath);
    return llvm::Error::success();
  }

private:
  llvm::Error create() {
    if (llvm::Error Failure =
            writeFile(joinPath(Draft, MirrorListing::FileName), After.print()))
      return Failure;
    files::rename(Draft, Mirror);
    return llvm::Error::success();
  }

  /// In this folder of the draft, without the mirror's own two files.
  std::vector<std::string> namesIn(const files::path &Folder) const {
    std::vector<std::string> Names;
    for (const auto &Entry : files::directory_iterator(Draft / Folder))
      if (files::path Name = Folder / Entry.path().filename();
          Name != MirrorMark && Name != MirrorListing::FileName)
        Names.push_back(Name);
    return Names;
  }

  void examineTree(const files::path &Folder) {
    for (const std::string &Name : namesIn(Folder))
      if (std::string Path = joinPath(Mirror, Name); !isFolder(Path)) {
        if (isPresent(Path))
          examineFile(Name);
      } else if (isFolder(joinPath(Draft, Name))) {
        examineTree(Name);
      } else {
        Edited.insert(Path);
      }
  }

  /// Of one that the update would replace or remove.
  void examineFile(const std::string &Name) {
    std::string Path = joinPath(Mirror, Name);
    std::string Now = checksumOfEntry(Path);
    auto Written = Before.Checksums.find(Name);
    auto Planned = After.Checksums.find(Name);
    bool WasWritten = Written != Before.Checksums.end();
    bool IsWanted = Planned != After.Checksums.end();
    bool LacksChecksum = WasWritten && Written->second.empty();
    if ((WasWritten && Written->second.contains(Now)) ||
        (IsWanted && Planned->second.contains(Now)) || isBuildProduct(Path) ||
        (LacksChecksum && Judge && Judge(Name))) {
      Replaced.Checksums[Name].insert(Now);
    } else if (WasWritten && IsWanted && Written->second == Planned->second &&
               !isSourceFile(Name)) {
      // Such as a program's output. The root has nothing newer.
      files::remove(joinPath(Draft, Name));
    } else {
      Edited.insert(Path);
      IsInDoubt |= LacksChecksum;
    }
  }

  llvm::Error refuse() const {
    std::string Message =
        IsInDoubt ? "an earlier ksplit wrote this mirror, with no record to "
                    "show that this file has not been edited, so nothing is "
                    "written"
                  : "it was edited or added after ksplit wrote the mirror, so "
                    "nothing is written";
    for (const std::string &Path : llvm::drop_begin(Edited))
      Message += "\n  likewise " + displayPath(Path);
    return fail({{*Edited.begin()},
                 Problem::Output,
                 Message,
                 "move any edit to the root and delete the file, or name a new "
                 "folder"});
  }

  std::string Draft;
  std::string Mirror;
  IsUnedited Judge;
  MirrorListing Before;
  MirrorListing After;
  /// The files of the mirror that may go.
  MirrorListing Replaced;
  std::set<std::string> Edited;
  bool IsInDoubt = false;
};

} // namespace

llvm::Error moveIntoMirror(const std::string &Draft, const std::string &Mirror,
                           IsUnedited Judge) {
  return MirrorUpdate(Draft, Mirror, Judge).apply();
}

} // namespace ksplit::rewrite

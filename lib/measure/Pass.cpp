#include "measure/Pass.h"
#include "support/Mirror.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"
#include <random>

namespace ksplit::measure {
namespace {

std::string newToken() {
  std::random_device Entropy;
  return "ksplit_" + llvm::utohexstr(Entropy()) + llvm::utohexstr(Entropy());
}

/// Paths are compiled in, as a launcher may not pass on the environment.
std::string settingsHeader(const Pass &Build, llvm::StringRef Checker) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  auto Define = [&](llvm::StringRef Name, llvm::StringRef Path) {
    Out << "#define KSPLIT_CHECK_" << Name << " \"";
    Out.write_escaped(Path) << "\"\n";
  };
  Define("LIBRARY", Checker);
  Define("RESULTS", Build.results());
  Define("LOAD_ERROR", Build.loadError());
  Out << "#define KSPLIT_CHECK_TIMED " << (Build.Strict ? "false" : "true")
      << "\n";
  return Text;
}

llvm::Expected<FileContents> checkingTree(const ValidationRequest &Request,
                                          const Pass &Build,
                                          llvm::StringRef Checker) {
  FileContents Changes = Request.Changes;
  std::string Runtime = joinPath(Request.Root, "ksplit_runtime");
  for (const char *Name : {"check.cuh", "Interface.h"}) {
    auto Text = readFile(joinPath(installedPath("share/ksplit/checker"), Name));
    if (!Text)
      return Text.takeError();
    Changes[joinPath(Runtime, Name)] = *Text;
  }
  Changes[joinPath(Runtime, "check_settings.h")] =
      settingsHeader(Build, Checker);
  return Changes;
}

std::pair<const char *, const char *> nameAndDescription(PassKind Kind) {
  if (Kind == PassKind::Original)
    return {"original", "the original"};
  if (Kind == PassKind::Strict)
    return {"strict", "the split with -fmad=false"};
  return {"flags", "the split with your flags"};
}

} // namespace

llvm::Expected<Pass> preparePass(const ValidationRequest &Request,
                                 PassKind Kind, llvm::StringRef Workspace,
                                 llvm::StringRef Checker) {
  auto [Name, Description] = nameAndDescription(Kind);
  std::string Folder = joinPath(Workspace, Name);
  Pass Build{Folder, joinPath(joinPath(Folder, "tree"), Request.Root),
             newToken(), Description, Kind == PassKind::Strict};
  if (auto Failure = llvm::sys::fs::create_directories(Build.results()))
    return llvm::createFileError(Build.results(), Failure);
  auto Changes = Kind == PassKind::Original
                     ? FileContents()
                     : checkingTree(Request, Build, Checker);
  if (!Changes)
    return Changes.takeError();
  if (llvm::Error Failure = writeMirror(Request.Root, Build.Mirror, *Changes))
    return Failure;
  return Build;
}

void linkSurroundings(const Pass &Build, llvm::StringRef Root) {
  std::string Real = Root.str();
  std::string Copy = Build.Mirror;
  while (Real != "/") {
    Real = parentPath(Real);
    Copy = parentPath(Copy);
    // What cannot be listed is left out, and what the copy has already stays.
    std::error_code Failure;
    for (llvm::sys::fs::directory_iterator Entry(Real, Failure, false), End;
         !Failure && Entry != End; Entry.increment(Failure))
      std::ignore = llvm::sys::fs::create_link(
          Entry->path(),
          joinPath(Copy, llvm::sys::path::filename(Entry->path())));
  }
}

std::string inMirror(const Pass &Build, llvm::StringRef Root,
                     llvm::StringRef Path) {
  if (!isWithin(Path, Root))
    return Path.str();
  std::string Copy = canonicalPath(relativePath(Path, Root), Build.Mirror);
  return llvm::sys::fs::exists(Copy) ? Copy : Path.str();
}

} // namespace ksplit::measure

#include "measure/validate/Pass.h"
#include "measure/validate/Workshop.h"
#include "rewrite/Mirror.h"
#include "rewrite/Tree.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"

namespace ksplit::measure {
namespace {

/// Paths are compiled in, as a launcher may not pass on the environment.
std::string settingsHeader(const Pass &Build, llvm::StringRef Checker,
                           const ValidationRequest &Request) {
  // It must run out before the program's own time does, to leave its message.
  constexpr unsigned UsualPatienceSeconds = 30;
  unsigned Patience = Request.TimeoutSeconds ? (Request.TimeoutSeconds + 1) / 2
                                             : UsualPatienceSeconds;
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  auto Define = [&](llvm::StringRef Name, llvm::StringRef Path) {
    Out << "#define KSPLIT_CHECK_" << Name << " \"";
    Out.write_escaped(Path) << "\"\n";
  };
  Define("LIBRARY", Checker);
  Define("RESULTS", Build.results());
  Define("LOAD_ERROR", Build.loadError());
  Define("ENOUGH", Build.enough());
  Out << "#define KSPLIT_CHECK_TIMED " << llvm::toStringRef(!Build.Strict)
      << "\n#define KSPLIT_CHECK_TUNES " << llvm::toStringRef(Request.Tunes)
      << "\n#define KSPLIT_CHECK_SHRINKS " << llvm::toStringRef(Request.Shrinks)
      << "\n#define KSPLIT_CHECK_PROFILES "
      << llvm::toStringRef(Request.Profiles)
      << "\n#define KSPLIT_CHECK_PATIENCE " << Patience << "\n";
  return Text;
}

llvm::Expected<FileContents> checkingTree(const ValidationRequest &Request,
                                          const Pass &Build,
                                          llvm::StringRef Checker) {
  FileContents Changes = Request.Changes;
  for (const std::string &Path : llvm::make_first_range(Request.Changes)) {
    if (!rewrite::isCurrentRuntime(Path))
      continue;
    // A seal holds for one set of flags, and each pass has its own.
    Changes[Path].insert(0, "#define KSPLIT_TRUST_STAGES\n");
    std::string Runtime = parentPath(Path);
    for (const char *Name : {"check.cuh", "Interface.h"})
      if (llvm::Error Failure =
              readFile(joinPath(installedPath("share/ksplit/checker"), Name))
                  .moveInto(Changes[joinPath(Runtime, Name)]))
        return Failure;
    Changes[joinPath(Runtime, "check_settings.h")] =
        settingsHeader(Build, Checker, Request);
  }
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

Pass passIn(llvm::StringRef Workspace, PassKind Kind, llvm::StringRef Root) {
  auto [Name, Description] = nameAndDescription(Kind);
  std::string Folder = joinPath(Workspace, Name);
  // No two workspaces have the same name, unless they hold the same build.
  return {Folder, joinPath(joinPath(Folder, "tree"), Root),
          "ksplit_" + llvm::utohexstr(llvm::xxh3_64bits(Folder)), Description,
          Kind == PassKind::Strict};
}

llvm::Expected<Pass> preparePass(const ValidationRequest &Request,
                                 PassKind Kind, llvm::StringRef Workspace,
                                 llvm::StringRef Checker) {
  Pass Build = passIn(Workspace, Kind, Request.Root);
  if (auto Failure = llvm::sys::fs::create_directories(Build.results()))
    return llvm::createFileError(Build.results(), Failure);
  auto Changes = Kind == PassKind::Original
                     ? FileContents()
                     : checkingTree(Request, Build, Checker);
  if (!Changes)
    return Changes.takeError();
  if (!Request.Build.empty()) {
    Build.Shop = Request.Shop ? Request.Shop
                              : std::make_shared<Workshop>(
                                    Build.Folder, Request.Root, Request.Build);
    Build.Mirror = Build.Shop->mirror();
    Build.Changes = std::move(*Changes);
    return Build;
  }
  if (llvm::Error Failure =
          rewrite::writeMirror(Request.Root, Build.Mirror, *Changes))
    return Failure;
  return Build;
}

std::string inMirror(const Pass &Build, llvm::StringRef Root,
                     llvm::StringRef Path) {
  if (!isWithin(Path, Root))
    return Path.str();
  std::string Copy = canonicalPath(relativePath(Path, Root), Build.Mirror);
  return llvm::sys::fs::exists(Copy) ? Copy : Path.str();
}

} // namespace ksplit::measure

#include "driver/Learning.h"
#include "measure/validate/UserProgram.h"
#include "measure/validate/Workshop.h"
#include "toolchain/Cache.h"
#include "toolchain/Flags.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace ksplit::driver {
using toolchain::Compilation;

namespace {

/// Turns a call in the mirror into compilations of the user's own files. No
/// path of the mirror stays, as the next run's cache would not know it.
class Translation {
public:
  Translation(const std::string &Mirror, const std::string &Root)
      : Mirror(Mirror), Root(Root) {}

  llvm::Error add(const toolchain::NvccCall &Call,
                  std::vector<Compilation> &Found) const {
    Arguments Sources;
    for (const std::string &Name : Call.cudaSources())
      if (std::string Path = namedPath(Name, Call.Folder);
          isWithin(Path, Mirror) && isUsers(inRoot(Path)))
        Sources.push_back(inRoot(Path));
    if (Sources.empty())
      return llvm::Error::success();
    auto Flags = flagsOf(Call);
    if (!Flags)
      return Flags.takeError();
    std::string Folder = inRoot(Call.Folder);
    for (const std::string &Source : Sources)
      if (llvm::Error Failure = toolchain::addCompilation(
              {Source, isUsers(Folder) ? Folder : Root, inRoot(Call.Nvcc),
               *Flags},
              Found))
        return Failure;
    return llvm::Error::success();
  }

private:
  std::string inRoot(llvm::StringRef Text) const {
    return llvm::join(llvm::split(Text, Mirror), Root);
  }

  bool isUsers(const std::string &Path) const {
    return llvm::sys::fs::exists(Path) && !isInForeignFolder(Path, Root);
  }

  /// The headers that the build has made, by their paths in the root.
  FileTree generatedFor(toolchain::NvccCall Call) const {
    // System folders are searched too, as CMake may put its headers in one.
    Arguments Searched;
    toolchain::withEachPath(Call.Flags, [&](llvm::StringRef Path) {
      if (isWithin(canonicalPath(Path, Call.Folder), Mirror))
        Searched.push_back("-I" + Path.str());
      return Arguments();
    });
    llvm::append_range(Call.Flags, Searched);
    FileTree Made;
    for (auto &[Path, Text] : Call.inputs().Files)
      if (isWithin(Path, Mirror) && !isUsers(inRoot(Path)))
        Made.Files[inRoot(Path)] = inRoot(Text);
    return Made;
  }

  llvm::Expected<Arguments> flagsOf(const toolchain::NvccCall &Call) const {
    FileTree Made = generatedFor(Call);
    std::string Kept;
    if (!Made.Files.empty())
      if (llvm::Error Failure = toolchain::keepTree(Made, Root).moveInto(Kept))
        return Failure;
    auto KeptAt = [&](const std::string &Path) {
      return canonicalPath(relativePath(Path, Root), Kept);
    };
    Arguments Flags =
        toolchain::withEachPath(Call.Flags, [&](llvm::StringRef Given) {
          std::string Path = canonicalPath(Given, Call.Folder);
          // -include may name a file on the search path.
          if (!llvm::sys::fs::exists(Path))
            return Arguments{Given.str()};
          if (!isWithin(Path, Mirror))
            return Arguments{Path};
          Path = inRoot(Path);
          Arguments Places;
          if (isUsers(Path))
            Places.push_back(Path);
          if (!Kept.empty() && llvm::sys::fs::exists(KeptAt(Path)))
            Places.push_back(KeptAt(Path));
          return Places;
        });
    // One that was made beside the user's files finds them, and they find it.
    std::set<std::string> Folders;
    for (const std::string &Path : llvm::make_first_range(Made.Files))
      if (isUsers(parentPath(Path)))
        Folders.insert(parentPath(Path));
    for (const std::string &Folder : Folders)
      llvm::append_values(Flags, "-I" + Folder, "-I" + KeptAt(Folder));
    for (std::string &Word : Flags)
      Word = inRoot(Word);
    return Flags;
  }

  const std::string &Mirror;
  const std::string &Root;
};

bool isSelected(const Compilation &How, const Arguments &Paths) {
  return Paths.empty() || llvm::any_of(Paths, [&](const std::string &Path) {
           return isWithin(How.Source, canonicalPath(Path));
         });
}

} // namespace

llvm::Expected<std::vector<Compilation>>
findCompilations(const Options &Invocation) {
  if (!Invocation.LearnsFromBuild)
    return toolchain::findCompilations(Invocation.Sources);
  measure::Workshop &Shop = *Invocation.Shop;
  const std::string &Root = Invocation.Asked.Root;
  if (Shop.calls().empty()) {
    (Invocation.IsQuiet ? llvm::nulls() : llvm::errs())
        << "ksplit: building a copy of the program, to learn its files and "
           "flags\n";
    if (llvm::Error Failure =
            buildIn(Shop, {.Until = Invocation.Asked.Deadline}, "the original",
                    Root)
                .takeError())
      return Failure;
  }
  std::vector<Compilation> Found;
  for (const toolchain::NvccCall &Call : Shop.calls())
    if (llvm::Error Failure = Translation(Shop.mirror(), Root).add(Call, Found))
      return Failure;
  if (Found.empty())
    return fail(Problem::Build,
                "the build gave nvcc no CUDA source from the root",
                "it runs in a copy of --root, so use relative paths; if it "
                "found nothing to do, have it clean first");
  std::erase_if(Found, [&](const Compilation &How) {
    return !isSelected(How, Invocation.Sources.Paths);
  });
  if (Found.empty())
    return fail(Problem::File, "the build compiles none of these files",
                "name none, and ksplit takes all that it compiles");
  std::ranges::sort(Found, {}, [](const Compilation &How) {
    return std::tie(How.Source, How.Flags);
  });
  return Found;
}

} // namespace ksplit::driver

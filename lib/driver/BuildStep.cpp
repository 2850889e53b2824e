#include "driver/BuildStep.h"
#include "driver/Copies.h"
#include "toolchain/Cache.h"
#include "toolchain/Dependencies.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MD5.h"

namespace ksplit::driver {
namespace {
namespace fs = llvm::sys::fs;
using toolchain::forMake;

/// For the sources that CMake could not list, as a generator expression names
/// them.
constexpr const char *SharedStamp = "others";

std::string stampPath(llvm::StringRef Folder, llvm::StringRef Name) {
  return joinPath(Folder, "stamps/" + Name.str() + ".h");
}

std::string stampName(llvm::StringRef Source) {
  return llvm::MD5::hash(llvm::arrayRefFromStringRef(Source))
      .digest()
      .str()
      .str();
}

llvm::Error writeInputs(const Planned &Plans, const Options &Invocation,
                        std::set<std::string> Inputs) {
  // A file that is made later changes its folder.
  for (const std::string &Path :
       {Plans.Stored.Path, Invocation.ConfigurationFile})
    Inputs.insert(fs::exists(Path) ? Path : Invocation.Asked.Root);
  // What a failed file lacks may turn up anywhere, so the step stays due.
  if (!Plans.Unread.empty())
    Inputs.insert(joinPath(Invocation.BuildStepFolder, "never-made"));
  std::string Rule =
      forMake(joinPath(Invocation.BuildStepFolder, "done")) + ":";
  for (const std::string &Path : Inputs)
    Rule += " \\\n  " + forMake(Path);
  return writeFile(joinPath(Invocation.BuildStepFolder, "inputs.d"),
                   Rule + "\n");
}

llvm::Error writeStamps(const std::string &Folder,
                        const std::map<std::string, std::string> &Digests) {
  auto Listed = readFile(joinPath(Folder, "stamped"));
  if (!Listed)
    return Listed.takeError();
  *Listed += SharedStamp;
  FileTree Stamps;
  for (llvm::StringRef Name : llvm::split(*Listed, '\n'))
    Stamps.Files[stampPath(Folder, Name)] =
        "// Stands for the copies that a source is compiled from.\n";
  for (const auto &[Source, Digest] : Digests) {
    std::string Own = stampPath(Folder, stampName(Source));
    Stamps.Files[Stamps.Files.contains(Own) ? Own
                                            : stampPath(Folder, SharedStamp)] +=
        "// " + Digest + "\n";
  }
  std::string Place = joinPath(Folder, "stamps");
  return updateCopy(Stamps, Place, Place);
}

} // namespace

llvm::Error writeBuildStep(const Planned &Plans, const Options &Invocation,
                           const FileContents &Changes) {
  const std::string &Root = Invocation.Asked.Root;
  std::set<std::string> Inputs;
  for (const search::Source &File : Plans.Sources)
    for (const std::string &Path : llvm::make_first_range(File.Inputs))
      Inputs.insert(canonicalPath(Path));
  FileTree Copies;
  std::map<std::string, std::string> Digests;
  for (const toolchain::Compilation &How : Plans.Compilations) {
    FileTree Own = filesOf(Plans, How);
    auto Paths = llvm::make_first_range(Own.Files);
    Inputs.insert(Paths.begin(), Paths.end());
    if (!Changes.contains(How.Source))
      continue;
    Own = withChanges(std::move(Own), Changes, Root);
    Digests[How.Source] = toolchain::digest({}, Own.Files);
    Copies.Files.merge(Own.Files);
    Copies.Links.merge(Own.Links);
  }
  const std::string &Folder = Invocation.BuildStepFolder;
  if (llvm::Error Failure = updateCopy(Copies, Root, joinPath(Folder, "tree")))
    return Failure;
  if (llvm::Error Failure = writeStamps(Folder, Digests))
    return Failure;
  return writeInputs(Plans, Invocation, std::move(Inputs));
}

toolchain::NvccCall withPrepared(toolchain::NvccCall Call,
                                 const std::string &Folder,
                                 const std::string &Root) {
  Arguments Sources = Call.cudaSources();
  if (Sources.empty())
    return Call;
  Call.Flags =
      flagsForCopies(Call.Flags, Sources, Root, joinPath(Folder, "tree"));
  std::string Stamp =
      stampPath(Folder, stampName(canonicalPath(Sources.back())));
  llvm::append_values(Call.Flags, "-include",
                      fs::exists(Stamp) ? Stamp
                                        : stampPath(Folder, SharedStamp));
  return Call;
}

} // namespace ksplit::driver

#include "driver/BuildStep.h"
#include "toolchain/Cache.h"
#include "toolchain/Compilations.h"
#include "toolchain/Flags.h"
#include "toolchain/Includes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MD5.h"

namespace ksplit::driver {
namespace {
namespace fs = llvm::sys::fs;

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

std::string pointingAtOriginal(const std::string &Path, llvm::StringRef Text) {
  Text.consume_front("\xEF\xBB\xBF");
  return emit::lineDirective({Path, 1}) + "\n" + Text.str();
}

std::string forMake(llvm::StringRef Path) {
  std::string Word;
  for (char Character : Path) {
    if (Character == ' ' || Character == '#' || Character == '$')
      Word += Character == '$' ? '$' : '\\';
    Word += Character;
  }
  return Word;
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

llvm::Expected<Arguments> redirected(const Arguments &Invocation,
                                     const std::string &Folder,
                                     const std::string &Root) {
  auto Flags = toolchain::expandOptionsFiles(Invocation, ".");
  if (!Flags)
    return Flags;
  Arguments Inputs = toolchain::inputsOf(*Flags);
  if (Inputs.empty())
    return Invocation;
  std::string Source = canonicalPath(Inputs.back());
  std::string Tree = joinPath(Folder, "tree");
  std::string Copy = joinPath(Tree, relativePath(Source, Root));
  if (isWithin(Source, Root) && fs::exists(Copy)) {
    *llvm::find(*Flags, Inputs.back()) = Copy;
    *Flags = toolchain::flagsForCopy(*Flags, ".", {Source}, Root, Tree);
  }
  std::string Stamp = stampPath(Folder, stampName(Source));
  llvm::append_values(*Flags, "-include",
                      fs::exists(Stamp) ? Stamp
                                        : stampPath(Folder, SharedStamp));
  return Flags;
}

} // namespace

llvm::Error writeBuildStep(const Planned &Plans, const Options &Invocation,
                           const FileContents &Changes) {
  const std::string &Root = Invocation.Asked.Root;
  std::map<std::string, FileContents> Read;
  std::set<std::string> Inputs;
  for (const search::Source &File : Plans.Sources) {
    Read[File.path()] = File.Read.Sources;
    for (const std::string &Path : llvm::make_first_range(File.Inputs))
      Inputs.insert(canonicalPath(Path));
  }
  FileTree Copies;
  std::map<std::string, std::string> Digests;
  for (const toolchain::Compilation &How : Plans.Compilations) {
    FileContents &Texts = Read[How.Source];
    if (Texts.empty())
      Texts[How.Source] = readFileOrNothing(How.Source);
    FileTree Own = toolchain::withIncludes(How, Texts);
    auto Paths = llvm::make_first_range(Own.Files);
    Inputs.insert(Paths.begin(), Paths.end());
    if (!Changes.contains(How.Source))
      continue;
    for (auto &[Path, Text] : Own.Files)
      Text = Changes.contains(Path) ? Changes.at(Path)
                                    : pointingAtOriginal(Path, Text);
    for (const auto &File : Changes)
      if (rewrite::isRuntimeFile(File.first))
        Own.Files.insert_or_assign(File.first, File.second);
    toolchain::makeIncludesRelative(Own.Files, Root);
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

int launchCompiler(const Arguments &Words) {
  llvm::ArrayRef<std::string> Nvcc = toolchain::fromNvccOn(Words);
  if (Nvcc.empty() || Words.size() < Nvcc.size() + 2)
    return failWith(
        fail(Problem::Usage,
             "launch-compiler is for the use of the CMake package, with nvcc"));
  auto Flags = redirected(Nvcc.drop_front(), canonicalPath(Words[0]),
                          canonicalPath(Words[1]));
  if (!Flags)
    return failWith(Flags.takeError());
  Command Compiler{
      llvm::ArrayRef(Words).drop_front(2).drop_back(Nvcc.size() - 1)};
  llvm::append_range(Compiler.Words, *Flags);
  return failWith(become(Compiler));
}

} // namespace ksplit::driver

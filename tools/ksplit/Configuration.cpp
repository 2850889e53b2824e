#include "Configuration.h"
#include "support/Yaml.h"
#include "llvm/Support/FileSystem.h"

namespace ksplit::tool {
namespace {

constexpr unsigned CurrentVersion = 1;

struct Contents {
  Flags &Given;
  /// Paths in the file start here.
  std::string Folder;
};

/// \p IsOverruled by another flag of the command line.
template <class T>
void mapFlag(llvm::yaml::IO &Text, const char *Key, cl::opt<T> &Flag,
             bool IsOverruled = false) {
  T Value = Flag;
  Text.mapOptional(Key, Value);
  if (!Flag.getNumOccurrences() && !IsOverruled)
    Flag = Value;
}

void mapPath(llvm::yaml::IO &Text, const char *Key, cl::opt<std::string> &Flag,
             const std::string &Folder) {
  std::string Path = Text.outputting() ? Flag.getValue() : "";
  Text.mapOptional(Key, Path);
  if (!Text.outputting() && !Flag.getNumOccurrences() && !Path.empty())
    Flag = canonicalPath(Path, Folder);
}

} // namespace
} // namespace ksplit::tool

template <> struct llvm::yaml::MappingTraits<ksplit::tool::Contents> {
  static void mapping(IO &Text, ksplit::tool::Contents &File) {
    using namespace ksplit::tool;
    Flags &Given = File.Given;
    unsigned Version = CurrentVersion;
    Text.mapOptional("version", Version);
    if (Version != CurrentVersion)
      return Text.setError("this ksplit reads version 1 of the configuration, "
                           "and this is version " +
                           Twine(Version));
    mapPath(Text, "root", Given.Root, File.Folder);
    mapPath(Text, "build-folder", Given.BuildFolder, File.Folder);
    mapPath(Text, "plan", Given.PlanFile, File.Folder);
    mapFlag(Text, "target", Given.Target);
    std::optional<ksplit::Arguments> Nvcc = Given.Nvcc;
    Text.mapOptional("nvcc-flags", Nvcc);
    if (!Given.Nvcc && !Given.BuildFolder.getNumOccurrences())
      Given.Nvcc = Nvcc;
    ksplit::Arguments Kernels;
    if (Text.outputting())
      Kernels = Given.Kernels;
    Text.mapOptional("kernels", Kernels);
    if (Given.Kernels.empty())
      for (const std::string &Each : Kernels)
        Given.Kernels.push_back(Each);
    mapFlag(Text, "force", Given.Force);
    mapFlag(Text, "adaptive", Given.Adaptive, Given.Validate || Given.Tune);
    mapFlag(Text, "block-size", Given.BlockSize);
    mapFlag(Text, "max-registers", Given.MostRegisters);
    mapFlag(Text, "slice-blocks", Given.SliceBlocks);
    mapFlag(Text, "slice-iterations", Given.SliceIterations);
    mapFlag(Text, "jobs", Given.Jobs);
    mapFlag(Text, "quiet", Given.Quiet);
    mapFlag(Text, "warnings-as-errors", Given.WarningsAsErrors);
    mapFlag(Text, "args", Given.Args, Given.Run.getNumOccurrences());
    mapFlag(Text, "build", Given.Build, Given.Args.getNumOccurrences());
    mapFlag(Text, "run", Given.Run, Given.Args.getNumOccurrences());
    mapFlag(Text, "timeout", Given.Timeout);
    mapFlag(Text, "budget", Given.Budget, !Given.Steps.empty());
  }
};

namespace ksplit::tool {

std::string findConfiguration(llvm::StringRef Path) {
  for (std::string Folder = canonicalPath(Path);; Folder = parentPath(Folder)) {
    if (std::string File = joinPath(Folder, ".ksplit");
        llvm::sys::fs::is_regular_file(File))
      return File;
    if (Folder == parentPath(Folder))
      return "";
  }
}

llvm::Error applyConfiguration(const std::string &File, Flags &Given) {
  auto Text = readFile(File);
  if (!Text)
    return Text.takeError();
  Contents Whole{Given, parentPath(File)};
  return readYaml(
      *Text, Whole,
      {{File}, Problem::Config, "", "docs/commands.md lists the keys"});
}

void printConfiguration(llvm::raw_ostream &Out, Flags &Given) {
  Contents Whole{Given};
  llvm::yaml::Output Writer(Out);
  Writer << Whole;
}

} // namespace ksplit::tool

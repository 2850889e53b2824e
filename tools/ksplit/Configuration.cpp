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

void mapList(llvm::yaml::IO &Text, const char *Key,
             cl::list<std::string> &Flag) {
  Arguments Values;
  if (Text.outputting())
    Values = Flag;
  Text.mapOptional(Key, Values);
  if (Flag.empty())
    for (const std::string &Value : Values)
      Flag.push_back(Value);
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
    Flags &Parsed = File.Given;
    unsigned Version = CurrentVersion;
    Text.mapOptional("version", Version);
    if (Version != CurrentVersion)
      return Text.setError("this ksplit reads version 1 of the configuration, "
                           "and this is version " +
                           Twine(Version));
    mapPath(Text, "root", Parsed.Root, File.Folder);
    mapPath(Text, "build-folder", Parsed.BuildFolder, File.Folder);
    mapPath(Text, "plan", Parsed.PlanFile, File.Folder);
    mapFlag(Text, "target", Parsed.Target);
    std::optional<ksplit::Arguments> Nvcc = Parsed.Nvcc;
    Text.mapOptional("nvcc-flags", Nvcc);
    if (!Parsed.Nvcc && !Parsed.BuildFolder.getNumOccurrences())
      Parsed.Nvcc = Nvcc;
    mapList(Text, "kernels", Parsed.Kernels);
    mapList(Text, "assume", Parsed.Assumed);
    mapFlag(Text, "force", Parsed.Force);
    mapFlag(Text, "adaptive", Parsed.Adaptive, Parsed.Validate || Parsed.Tune);
    mapFlag(Text, "block-size", Parsed.BlockSize);
    mapFlag(Text, "max-registers", Parsed.MostRegisters);
    mapFlag(Text, "slice-blocks", Parsed.SliceBlocks);
    mapFlag(Text, "slice-iterations", Parsed.SliceIterations);
    mapFlag(Text, "jobs", Parsed.Jobs);
    mapFlag(Text, "quiet", Parsed.Quiet);
    mapFlag(Text, "warnings-as-errors", Parsed.WarningsAsErrors);
    mapFlag(Text, "args", Parsed.Args, Parsed.Run.getNumOccurrences());
    mapFlag(Text, "build", Parsed.Build, Parsed.Args.getNumOccurrences());
    mapFlag(Text, "run", Parsed.Run, Parsed.Args.getNumOccurrences());
    mapFlag(Text, "timeout", Parsed.Timeout);
    mapFlag(Text, "budget", Parsed.Budget, !Parsed.Steps.empty());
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

llvm::Error applyConfiguration(const std::string &File, Flags &Parsed) {
  auto Text = readFile(File);
  if (!Text)
    return Text.takeError();
  Contents Whole{Parsed, parentPath(File)};
  return readYaml(
      *Text, Whole,
      {{File}, Problem::Config, "", "docs/commands.md lists the keys"});
}

void printConfiguration(llvm::raw_ostream &Out, Flags &Parsed) {
  Contents Whole{Parsed};
  llvm::yaml::Output Writer(Out);
  Writer << Whole;
}

} // namespace ksplit::tool

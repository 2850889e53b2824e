#include "toolchain/NvccCall.h"
#include "toolchain/Flags.h"
#include "toolchain/Includes.h"
#include "llvm/Support/FileSystem.h"
#include <filesystem>

namespace ksplit::toolchain {

static constexpr llvm::StringLiteral RulePhases =
    "-M --generate-dependencies -MM --generate-nonsystem-dependencies";

/// With these too, no host code comes out, and so no wrapper.
static constexpr llvm::StringLiteral OtherPhases =
    "-E --preprocess -ptx --ptx -cubin --cubin -fatbin "
    "--fatbin -cuda --cuda -optix-ir --optix-ir -ltoir --ltoir -dlink "
    "--device-link -run --run -dryrun --dryrun -clean --clean-targets -V "
    "--version -h --help -fdevice-syntax-only --fdevice-syntax-only";

Command NvccCall::command() const {
  Command Whole{Launchers, Folder};
  Whole.Words.push_back(Nvcc);
  llvm::append_range(Whole.Words, Flags);
  return Whole;
}

Arguments NvccCall::cudaSources() const {
  if (valueOfFlag(Flags, RulePhases) || valueOfFlag(Flags, OtherPhases))
    return {};
  std::optional<std::string> Language = valueOfFlag(Flags, "-x --x");
  Arguments Sources = inputsOf(Flags);
  std::erase_if(Sources, [&](const std::string &Name) {
    bool IsCuda = Language ? Language == "cu" : Name.ends_with(".cu");
    return !IsCuda ||
           !llvm::sys::fs::is_regular_file(canonicalPath(Name, Folder));
  });
  return Sources;
}

FileTree NvccCall::inputs() const {
  Arguments All = withFlagsOfEnvironment(Flags);
  Arguments Names = cudaSources();
  llvm::append_range(Names, forcedIncludes(All));
  FileContents Sources;
  for (const std::string &Name : Names) {
    std::string Path = canonicalPath(Name, Folder);
    Sources[Path] = readFileOrNothing(Path);
  }
  return withIncludes({"", Folder, Nvcc, All}, std::move(Sources));
}

bool NvccCall::isRelocatable() const {
  Arguments All = withFlagsOfEnvironment(Flags);
  return valueOfFlag(All, "-dc --device-c") ||
         valueOfFlag(All, "-rdc --relocatable-device-code") == "true";
}

static std::string withSuffix(const std::string &Path, const char *Suffix) {
  return std::filesystem::path(Path).replace_extension(Suffix);
}

static std::string outputFor(const NvccCall &Call, const std::string &Source,
                             const char *Suffix) {
  return canonicalPath(
      withSuffix(std::filesystem::path(Source).filename(), Suffix),
      canonicalPath(
          valueOfFlag(Call.Flags, "-odir --output-directory").value_or("."),
          Call.Folder));
}

std::string NvccCall::object() const {
  Arguments Sources = cudaSources();
  if (Sources.size() != 1 || inputsOf(Flags) != Sources ||
      !valueOfFlag(Flags, "-c --compile -dc --device-c -dw --device-w"))
    return "";
  std::optional<std::string> Named = valueOfFlag(Flags, "-o --output-file");
  if (Named && valueOfFlag(Flags, "-odir --output-directory"))
    return "";
  return Named ? canonicalPath(*Named, Folder)
               : outputFor(*this, Sources.front(), ".o");
}

Arguments NvccCall::dependencyFiles() const {
  if (!valueOfFlag(Flags, "-MD --generate-dependencies-with-compile -MMD "
                          "--generate-nonsystem-dependencies-with-compile"))
    return {};
  if (auto Named = valueOfFlag(Flags, "-MF --dependency-output"))
    return {canonicalPath(*Named, Folder)};
  if (auto Output = valueOfFlag(Flags, "-o --output-file"))
    return {canonicalPath(withSuffix(*Output, ".d"), Folder)};
  Arguments Files;
  for (const std::string &Source : cudaSources())
    Files.push_back(outputFor(*this, Source, ".d"));
  return Files;
}

std::optional<NvccCall> NvccCall::subjectOfRule() const {
  NvccCall Subject = *this;
  std::optional<std::string> File =
      valueOfFlag(Flags, "-MF --dependency-output");
  if (!File)
    File = valueOfFlag(Flags, "-o --output-file");
  if (!File || !std::erase_if(Subject.Flags, [](llvm::StringRef Word) {
        return llvm::is_contained(llvm::split(RulePhases, ' '), Word);
      }))
    return std::nullopt;
  llvm::append_values(Subject.Flags, "-MD", "-MF", *File);
  return Subject;
}

} // namespace ksplit::toolchain

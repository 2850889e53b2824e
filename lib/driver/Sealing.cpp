#include "driver/Sealing.h"
#include "toolchain/Seals.h"

namespace ksplit::driver {
namespace {

/// Each source's fat binary, as it is asked for.
class DeviceCode {
public:
  DeviceCode(const std::deque<Source> &Sources, const FileContents &Changes)
      : Sources(Sources), Changes(Changes) {}

  llvm::Expected<std::string> of(const Source &Compiled) {
    auto [Entry, IsNew] = BySource.try_emplace(&Compiled);
    if (IsNew)
      if (llvm::Error Failure =
              Compiled.Nvcc
                  .compileWhole(ownChanges(Compiled, Changes), &Entry->second)
                  .takeError())
        return Failure;
    return Entry->second;
  }

  /// Empty without -rdc.
  llvm::Expected<std::string> linkedWith(const Source &Compiled) {
    std::string All;
    for (const Source &File : Sources) {
      if (!File.Nvcc.settings().Relocatable ||
          (&File != &Compiled &&
           !llvm::is_contained(Compiled.Linked, &File.Nvcc)))
        continue;
      auto Code = of(File);
      if (!Code)
        return Code;
      All += *Code;
    }
    return All;
  }

private:
  const std::deque<Source> &Sources;
  const FileContents &Changes;
  std::map<const Source *, std::string> BySource;
};

bool defines(const Source &Compiled, const model::Kernel &Sought) {
  const model::Kernel *Defined = Compiled.Read.find(Sought);
  return Defined && Defined->Fingerprint == Sought.Fingerprint;
}

} // namespace

llvm::Expected<std::vector<Diagnostic>>
addSeals(const std::deque<Source> &Sources, const FileContents &Changes,
         llvm::MutableArrayRef<emit::SplitKernel> Splits) {
  DeviceCode Code(Sources, Changes);
  std::vector<Diagnostic> Warnings;
  for (emit::SplitKernel &Split : Splits) {
    Split.Seals.clear();
    for (const Source &File : Sources) {
      if (!defines(File, Split.kernel()))
        continue;
      std::string Own;
      std::string Linked;
      if (llvm::Error Failure = Code.of(File).moveInto(Own))
        return Failure;
      if (llvm::Error Failure = Code.linkedWith(File).moveInto(Linked))
        return Failure;
      Split.Seals.merge(
          toolchain::sealsOf(sealedName(Split.kernel()), Own, Linked));
    }
    if (Split.Seals.empty())
      Warnings.push_back(
          {Split.kernel().Where, Problem::Unsealed,
           "ksplit cannot read what nvcc makes of '" + Split.kernel().Name +
               "' with these flags, so its wrapper could not notice an edit, "
               "and runs the original",
           "build machine code for your GPU without -dlto, or split in each "
           "build with the CMake package"});
  }
  return Warnings;
}

} // namespace ksplit::driver

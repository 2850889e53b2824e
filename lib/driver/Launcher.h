// `ksplit nvcc`: compiles the split copies of a call's sources in their place.
#ifndef KSPLIT_DRIVER_LAUNCHER_H
#define KSPLIT_DRIVER_LAUNCHER_H

#include "driver/Options.h"
#include "measure/validate/PassCompiler.h"

namespace ksplit::driver {

struct Launch {
  toolchain::NvccCall Call;
  /// Set within a build that ksplit itself runs.
  std::optional<measure::PassCompiler> Pass;
  /// The build's own call, if that only writes the dependency file of \p Call.
  std::optional<toolchain::NvccCall> RuleOnly;

  llvm::Expected<Streams> compile(const toolchain::NvccCall &Edited) const {
    return Pass ? Pass->compile(Edited) : runApart(Edited.command());
  }
};

/// The words, after ksplit's own name, that have a child write the LaunchStep
/// of \p Call into \p File. \p Own are the launcher's options.
Arguments launchStepWords(const toolchain::NvccCall &Call, const Arguments &Own,
                          const std::string &File);

/// The nearest folder with a plan file or a .ksplit, or else the repository's.
std::string findRoot(const std::string &Source);

/// \p Invocation is what those words mean. Returns the exit status.
int splitAndCompile(const Launch &Job, const Arguments &Own,
                    const Options &Invocation);

} // namespace ksplit::driver

#endif

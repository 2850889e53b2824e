// Edits a pass's flags on their way to nvcc. NVCC_APPEND_FLAGS cannot do that:
// it has no way to take back --use_fast_math.
#ifndef KSPLIT_MEASURE_VALIDATE_SHIM_H
#define KSPLIT_MEASURE_VALIDATE_SHIM_H

#include "measure/validate/Pass.h"

namespace ksplit::measure {

/// nvcc's command for a pass, to run in \p Folder. Flags that the environment
/// adds are folded in, so that they are edited too.
llvm::Expected<Command> nvccCommand(llvm::StringRef Nvcc,
                                    const Arguments &Flags,
                                    llvm::StringRef Folder, bool Strict,
                                    llvm::StringRef Token);

/// Writes a script that stands in for \p Nvcc, and returns the environment in
/// which a build finds it.
llvm::Expected<Arguments> installShim(const Pass &Build, llvm::StringRef Nvcc,
                                      const Arguments &ExtraFlags);

} // namespace ksplit::measure

#endif

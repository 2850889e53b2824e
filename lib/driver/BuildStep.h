// The two halves of tools/cmake/KSplit.cmake. Before a target compiles, a step
// fills its folder:
//
//   tree/      the sources that change, with all that they include from the
//   root stamps/    a header for each source, which changes when its copies do
//   inputs.d   what the step read
//
// The compiler's launcher then puts the copies in place of the originals. It
// includes the stamp, as only the stamps are known to the build as outputs.
#ifndef KSPLIT_DRIVER_BUILDSTEP_H
#define KSPLIT_DRIVER_BUILDSTEP_H

#include "driver/Planning.h"

namespace ksplit::driver {

llvm::Error writeBuildStep(const Planned &Plans, const Options &Invocation,
                           const FileContents &Changes);

/// \p Words are the step's folder, the root and the compiler's command. Returns
/// only on failure.
int launchCompiler(const Arguments &Words);

} // namespace ksplit::driver

#endif

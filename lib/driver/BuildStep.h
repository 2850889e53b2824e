// The two halves of tools/cmake/KSplit.cmake. Before a target compiles, a step
// fills its folder:
//
//   tree/      the sources that change, with their headers from the root
//   stamps/    a header for each source, which changes when its copies do
//   inputs.d   what the step read
//
// `ksplit nvcc` then puts the copies in place of the originals. It
// includes the stamp, as only the stamps are known to the build as outputs.
#ifndef KSPLIT_DRIVER_BUILDSTEP_H
#define KSPLIT_DRIVER_BUILDSTEP_H

#include "driver/Planning.h"
#include "toolchain/NvccCall.h"

namespace ksplit::driver {

llvm::Error writeBuildStep(const Planned &Plans, const Options &Invocation,
                           const FileContents &Changes);

/// \p Call, for the copies that the step has left in \p Folder.
toolchain::NvccCall withPrepared(toolchain::NvccCall Call,
                                 const std::string &Folder,
                                 const std::string &Root);

} // namespace ksplit::driver

#endif

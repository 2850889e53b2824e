// Runs the user's program once as it is, to see what `tune` should work on.
#ifndef KSPLIT_DRIVER_PROFILING_H
#define KSPLIT_DRIVER_PROFILING_H

#include "driver/Planning.h"

namespace ksplit::driver {

/// There is a GPU, or the user has said how the program runs elsewhere.
bool mayRunProgram(const Options &Invocation);

/// Sets what \p Plans has Seen, or what is Pending. With no GPU it sets
/// neither.
llvm::Error profileProgram(const Options &Invocation, Planned &Plans);

} // namespace ksplit::driver

#endif

// What validation needs of the machine: a GPU, and CUPTI to build the checker.
#ifndef KSPLIT_MEASURE_VALIDATE_TOOLKIT_H
#define KSPLIT_MEASURE_VALIDATE_TOOLKIT_H

#include "toolchain/Nvcc.h"

namespace ksplit::measure {

bool hasGpu();

/// Builds the library in \p Sources as \p Library, with the nvcc and the host
/// compiler of \p Like. Needs no driver.
llvm::Error buildChecker(const toolchain::Compilation &Like,
                         llvm::StringRef Sources, llvm::StringRef Library);

} // namespace ksplit::measure

#endif

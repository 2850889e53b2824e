// Ties stages that stay in the user's tree to the kernel they were made from.
#ifndef KSPLIT_DRIVER_SEALING_H
#define KSPLIT_DRIVER_SEALING_H

#include "driver/Sources.h"
#include "emit/Stages.h"

namespace ksplit::driver {

/// Gives each of \p Splits the seals that its kernel has when the sources are
/// compiled with \p Changes. Returns a warning for each that has none.
llvm::Expected<std::vector<Diagnostic>>
addSeals(const std::deque<Source> &Sources, const FileContents &Changes,
         llvm::MutableArrayRef<emit::SplitKernel> Splits);

} // namespace ksplit::driver

#endif

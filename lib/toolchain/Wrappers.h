// Commands that reach nvcc without naming it: through nvcc_wrapper, or through
// a launcher that takes the host compiler's place and is not in the database.
// Both take the flags of nvcc and of the host compiler side by side.
#ifndef KSPLIT_TOOLCHAIN_WRAPPERS_H
#define KSPLIT_TOOLCHAIN_WRAPPERS_H

#include "toolchain/Flags.h"
#include <optional>

namespace ksplit::toolchain {

/// nvcc's flags for \p Command, or nothing if it does not reach nvcc.
std::optional<Arguments> nvccFlagsBehind(llvm::ArrayRef<std::string> Command);

} // namespace ksplit::toolchain

#endif

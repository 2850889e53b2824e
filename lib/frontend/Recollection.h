// Parses a file only if something that Clang looked at has changed.
#ifndef KSPLIT_FRONTEND_RECOLLECTION_H
#define KSPLIT_FRONTEND_RECOLLECTION_H

#include "model/Unit.h"
#include "toolchain/Nvcc.h"

namespace ksplit::frontend {

/// The hash of each file's content, by its path. Zero where there is no file.
using Stamps = std::map<std::string, uint64_t>;

/// \p Inputs gets the files that the result was read from.
llvm::Expected<model::Unit> parseOrRecall(const toolchain::Compilation &How,
                                          const toolchain::Implied &Settings,
                                          Stamps &Inputs);

std::string digestOf(const Stamps &Files);

/// The first of \p Files that is no longer as it was stamped.
std::optional<std::string> findChanged(const Stamps &Files);

} // namespace ksplit::frontend

#endif

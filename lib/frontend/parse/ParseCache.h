// Parses a file only if something that Clang looked at has changed.
#ifndef KSPLIT_FRONTEND_PARSE_PARSECACHE_H
#define KSPLIT_FRONTEND_PARSE_PARSECACHE_H

#include "frontend/parse/Parse.h"

namespace ksplit::frontend {

using model::Stamps;

/// \p Inputs gets the files that the result was read from.
llvm::Expected<model::Unit> parseOrRecall(const toolchain::Compilation &How,
                                          const toolchain::Implied &Settings,
                                          Undoer Undo, Stamps &Inputs);

std::string digestOf(const Stamps &Files);

/// The first of \p Files that is no longer as it was stamped.
std::optional<std::string> findChanged(const Stamps &Files);

} // namespace ksplit::frontend

#endif

// Parses a file only if something that Clang looked at has changed.
#ifndef KSPLIT_FRONTEND_RECOLLECTION_H
#define KSPLIT_FRONTEND_RECOLLECTION_H

#include "model/Unit.h"
#include "toolchain/Nvcc.h"

namespace ksplit::frontend {

llvm::Expected<model::Unit> parseOrRecall(const toolchain::Compilation &How,
                                          const toolchain::Implied &Settings);

} // namespace ksplit::frontend

#endif

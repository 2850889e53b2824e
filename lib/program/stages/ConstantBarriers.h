// Keeps a stage from seeing a constant that the whole kernel does not; see
// analysis/flow/Folding.h.
#ifndef KSPLIT_PROGRAM_STAGES_CONSTANTBARRIERS_H
#define KSPLIT_PROGRAM_STAGES_CONSTANTBARRIERS_H

#include "analysis/flow/AssumedFolding.h"

namespace ksplit::program {

/// Adds Concealments where paths merge around the cuts of \p Root and around
/// the statements that are left out.
llvm::Error concealConstants(analysis::Facts &Analysis,
                             const std::set<model::StatementId> &LeftOut,
                             analysis::Node &Root);

/// Returns whether \p Tree holds any of those loops.
bool concealAfterLoops(const model::Kernel &Kernel,
                       const analysis::Concealments &Concealed,
                       analysis::Node &Tree);

} // namespace ksplit::program

#endif

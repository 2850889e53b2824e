// Keeps a stage from seeing a constant that the whole kernel does not; see
// analysis/Folding.h.
#ifndef KSPLIT_PLAN_CONCEALMENT_H
#define KSPLIT_PLAN_CONCEALMENT_H

#include "analysis/Facts.h"

namespace ksplit::plan {

/// Adds Concealments where paths merge around the cuts of \p Root and around
/// the statements that are left out.
llvm::Error concealConstants(analysis::Facts &Known,
                             const std::set<model::StatementId> &LeftOut,
                             analysis::Node &Root);

} // namespace ksplit::plan

#endif

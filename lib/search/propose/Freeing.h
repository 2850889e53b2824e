// Finds the loops whose unrolling leaves a local array only constant indices,
// so that it can leave the stack. This is a guess, which ptxas judges.
#ifndef KSPLIT_SEARCH_PROPOSE_FREEING_H
#define KSPLIT_SEARCH_PROPOSE_FREEING_H

#include "analysis/flow/Facts.h"

namespace ksplit::search {

/// For the arrays that fit in \p StackBytes, as far as the code stays short
/// enough to compile soon. \p Refusal says why an array was passed over.
std::set<model::StatementId>
findFreeingLoops(analysis::Facts &Analysis, unsigned StackBytes,
                 std::optional<Diagnostic> &Refusal);

} // namespace ksplit::search

#endif

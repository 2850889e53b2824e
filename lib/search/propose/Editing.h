// Tries the small edits: static tables, unrolled loops, and callees copied from
// other files. The cost model knows no stack and no call, so only ptxas's
// figures decide.
#ifndef KSPLIT_SEARCH_PROPOSE_EDITING_H
#define KSPLIT_SEARCH_PROPOSE_EDITING_H

#include "search/Decision.h"

namespace ksplit::search {

/// For kernels whose cuts are decided. An edit with a clear gain joins the
/// kernel's split, or becomes its plan. For `tune`, each is a contender.
llvm::Error tryEdits(std::deque<Decision> &Kernels, const Wishes &Asked,
                     const plan::PlanFile &Stored);

} // namespace ksplit::search

#endif

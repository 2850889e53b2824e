// Large instances of one template take as long to search as they are many. So
// one is searched for all that have its occupancy, and the others get its plan.
#ifndef KSPLIT_SEARCH_PROPOSE_INSTANCES_H
#define KSPLIT_SEARCH_PROPOSE_INSTANCES_H

#include "search/Decision.h"

namespace ksplit::search {

/// For each of \p Kernels, the index of the one that is searched for it. That
/// is its own, unless it is such an instance and nothing is asked of it.
std::vector<size_t> findLeaders(llvm::ArrayRef<Selected> Kernels,
                                const Wishes &Asked,
                                const plan::PlanFile &Stored);

/// What the others try, if \p Leader is split. With nothing, they are searched.
std::optional<plan::NamedPlan> planToShare(const Decision &Leader);

} // namespace ksplit::search

#endif

// Decides, for each kernel, whether and where to split it.
#ifndef KSPLIT_SEARCH_PLANNER_H
#define KSPLIT_SEARCH_PLANNER_H

#include "search/Decision.h"

namespace ksplit::search {

llvm::Expected<Decisions> decide(const std::deque<Source> &Sources,
                                 const Wishes &Asked,
                                 const plan::PlanFile &Stored);

} // namespace ksplit::search

#endif

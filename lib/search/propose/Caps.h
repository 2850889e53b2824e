// Register caps that the planner takes on a prediction.
#ifndef KSPLIT_SEARCH_PROPOSE_CAPS_H
#define KSPLIT_SEARCH_PROPOSE_CAPS_H

#include "search/cost/Trials.h"

namespace ksplit::search {

/// The whole kernel under a cap, if it is only a little over a step in
/// occupancy.
std::optional<Candidate> findCapped(const Subject &Kernel);

/// Gives the stages of the best compiled candidates the caps that pay.
llvm::Error tryCaps(std::vector<Trial> &Trials, const Wishes &Asked);

} // namespace ksplit::search

#endif

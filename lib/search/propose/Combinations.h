// Plans that join changes which were measured one by one. Their gains often
// multiply, and one that does nothing alone may free another.
#ifndef KSPLIT_SEARCH_PROPOSE_COMBINATIONS_H
#define KSPLIT_SEARCH_PROPOSE_COMBINATIONS_H

#include "plan/Plan.h"

namespace ksplit::search {

struct MeasuredPlan {
  plan::NamedPlan Plan;
  double Gain = 0;
};

/// True if it changes how the user's statements are compiled.
bool hasEdits(const plan::NamedPlan &Plan);

/// All of \p Parts that do not lose, and those that clearly gain. At most the
/// first has cuts or arms, and at most the last has constants.
std::vector<plan::NamedPlan> combinationsOf(llvm::ArrayRef<MeasuredPlan> Parts);

} // namespace ksplit::search

#endif

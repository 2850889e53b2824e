// Registers have no addresses, so an array with a run-time index is on the
// stack.
#ifndef KSPLIT_SEARCH_COST_STACKARRAYS_H
#define KSPLIT_SEARCH_COST_STACKARRAYS_H

#include "analysis/flow/Facts.h"

namespace ksplit::search {

/// The local arrays whose index comes from data, from the thread's index, or
/// from a loop that the arguments bound.
analysis::PlaceSet findStackArrays(analysis::Facts &Analysis);

} // namespace ksplit::search

#endif

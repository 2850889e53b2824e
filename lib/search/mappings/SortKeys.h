// Finds what the threads could be sorted by: numbers that they have before the
// heavy part, and that steer its loops and branches, or pick what it loads.
#ifndef KSPLIT_SEARCH_MAPPINGS_SORTKEYS_H
#define KSPLIT_SEARCH_MAPPINGS_SORTKEYS_H

#include "analysis/flow/Facts.h"
#include "plan/Plan.h"

namespace ksplit::search {

/// Each is a way to sort. Empty if no number is such a key.
std::vector<plan::Cut> findSorts(analysis::Facts &Analysis);

} // namespace ksplit::search

#endif

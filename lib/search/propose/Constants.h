// Variants for the values that the arguments had in a run.
#ifndef KSPLIT_SEARCH_PROPOSE_CONSTANTS_H
#define KSPLIT_SEARCH_PROPOSE_CONSTANTS_H

#include "analysis/flow/Facts.h"
#include "search/Usage.h"

namespace ksplit::search {

/// At most two lists of variants. The first fixes the arguments that shape
/// local arrays or select arms. The second also fixes the bounds of other loops
/// and the extents of arrays, which more often depend on the problem's size.
std::vector<std::vector<plan::Constants>>
findConstants(analysis::Facts &Analysis, const KernelUsage &Seen,
              unsigned CodeBytes);

} // namespace ksplit::search

#endif

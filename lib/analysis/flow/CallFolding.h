// What Folding.h warns of, where the compiler comes to see into calls.
#ifndef KSPLIT_ANALYSIS_FLOW_CALLFOLDING_H
#define KSPLIT_ANALYSIS_FLOW_CALLFOLDING_H

#include "analysis/flow/Facts.h"

namespace ksplit::analysis {

/// Where an approximate call may get a constant that has entered or left one of
/// \p Calls, or a call below them.
std::optional<Location> findFoldingAcross(Facts &Analysis,
                                          const std::set<model::CallId> &Calls);

} // namespace ksplit::analysis

#endif

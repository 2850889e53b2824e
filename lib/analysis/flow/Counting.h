// Loops that end because a counter of the thread's, or the ticket that it draws
// from an atomic, moves toward a bound in every iteration.
#ifndef KSPLIT_ANALYSIS_FLOW_COUNTING_H
#define KSPLIT_ANALYSIS_FLOW_COUNTING_H

#include "analysis/flow/Dependence.h"

namespace ksplit::analysis {

bool countsToItsEnd(Facts &Analysis, const Node &Loop,
                    const LoopDependence &Dependence);

} // namespace ksplit::analysis

#endif

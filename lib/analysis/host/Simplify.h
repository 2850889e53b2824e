// Reasoning about tests of the arguments. It knows how the comparisons of one
// value with constants bear on each other, and takes all other tests to be
// independent:
//
//   (mode == 1 || mode == 2) && mode == 2   becomes   mode == 2
#ifndef KSPLIT_ANALYSIS_HOST_SIMPLIFY_H
#define KSPLIT_ANALYSIS_HOST_SIMPLIFY_H

#include "analysis/host/HostExpr.h"

namespace ksplit::analysis {

/// False only if no arguments can make \p Test true.
bool mayHold(const HostExpr &Test);

/// A test that agrees with \p Test wherever \p Premise holds.
HostExpr simplify(const HostExpr &Test,
                  const HostExpr &Premise = HostExpr::truth(true));

} // namespace ksplit::analysis

#endif

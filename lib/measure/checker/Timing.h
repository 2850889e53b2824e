// Times the splits that passed a check against the original.
#ifndef KSPLIT_MEASURE_CHECKER_TIMING_H
#define KSPLIT_MEASURE_CHECKER_TIMING_H

#include "Runner.h"

namespace ksplit::checker {

/// With \p Tunes also stage by stage, and on ever smaller parts of the grid.
void timeSplits(Runner &Versions, const std::vector<const Candidate *> &Splits,
                const Settings &Setup);

} // namespace ksplit::checker

#endif

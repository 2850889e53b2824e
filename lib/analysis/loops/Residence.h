// Finds the short local arrays whose elements need not leave their lanes, as
// every loop that touches one gives it to the same lane.
//
//   for (j = 0; j < 5; ++j) gate[j] = f(j);            gate stays
//   for (j = 0; j < 5; ++j) state[j] = g(gate[j]);     state is handed on
//   out[i] = state[0];
#ifndef KSPLIT_ANALYSIS_LOOPS_RESIDENCE_H
#define KSPLIT_ANALYSIS_LOOPS_RESIDENCE_H

#include "analysis/loops/Sharing.h"

namespace ksplit::analysis {

/// Sets OwnCells::StaysInLane. \p Shared has all loops of a team of \p Lanes.
void keepElementsInLanes(const TracedStage &Stage, unsigned Lanes,
                         std::map<const Node *, Sharing> &Shared);

} // namespace ksplit::analysis

#endif

// A lane's part of an iteration can be shorter than the wait for what it loads.
// Unrolling the loop around the shared ones lets the next loads start early.
#ifndef KSPLIT_PROGRAM_TEAMS_OVERLAPPING_H
#define KSPLIT_PROGRAM_TEAMS_OVERLAPPING_H

#include "program/teams/Team.h"

namespace ksplit::program {

/// \p Body is the stage's, with the steps of \p Lanes.
void unrollAroundRounds(const model::Kernel &Kernel, const Team &Lanes,
                        analysis::Node &Body);

} // namespace ksplit::program

#endif

// Whether the teams of a warp keep step: whichever of them have not returned
// come to the same exchanges, in the same order. The whole warp can then meet
// at each, which is quicker than team by team.
#ifndef KSPLIT_PROGRAM_TEAMS_LOCKSTEP_H
#define KSPLIT_PROGRAM_TEAMS_LOCKSTEP_H

#include "program/teams/Team.h"

namespace ksplit::program {

/// \p Body is the stage's, with the steps of \p Lanes.
bool areInStep(analysis::Facts &Analysis, const Team &Lanes,
               const analysis::Node &Body);

} // namespace ksplit::program

#endif

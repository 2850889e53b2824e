// Gives kernels a variant for small grids: teams, or else smaller blocks.
#ifndef KSPLIT_SEARCH_PROPOSE_TEAMS_H
#define KSPLIT_SEARCH_PROPOSE_TEAMS_H

#include "search/Decision.h"

namespace ksplit::search {

/// Adds to each decision the team that a marker asks for, or that is a clear
/// gain. For `tune`, it adds those that are worth timing.
llvm::Error tryTeams(const Wishes &Asked, const plan::PlanFile &Stored,
                     Decisions &Out);

} // namespace ksplit::search

#endif

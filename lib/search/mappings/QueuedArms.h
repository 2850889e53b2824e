// Finds the branches on per-thread data whose arms are worth a queue each.
#ifndef KSPLIT_SEARCH_MAPPINGS_QUEUEDARMS_H
#define KSPLIT_SEARCH_MAPPINGS_QUEUEDARMS_H

#include "analysis/flow/Facts.h"
#include "plan/Plan.h"

namespace ksplit::search {

/// Sets of cuts for each such branch below \p Root.
std::vector<std::vector<plan::Cut>> findQueues(const analysis::Facts &Analysis,
                                               const analysis::Node &Root);

/// Those for a lone heavy arm outside a loop, which all threads may well take.
std::vector<std::vector<plan::Cut>>
findLoneQueues(const analysis::Facts &Analysis, const analysis::Node &Root);

/// True if one of the cuts is in such an arm.
bool cutsHeavyArm(analysis::Facts &Analysis, const plan::Variant &Planned);

} // namespace ksplit::search

#endif

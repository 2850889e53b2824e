// Which kernels `tune` takes, and the candidates that only it can judge.
#ifndef KSPLIT_SEARCH_PROPOSE_EXPERIMENTS_H
#define KSPLIT_SEARCH_PROPOSE_EXPERIMENTS_H

#include "search/Decision.h"
#include "search/propose/Candidates.h"

namespace ksplit::search {

/// Null if no run has shown it.
const KernelUsage *usageOf(const Wishes &Asked, const Subject &Kernel);

/// For a kernel that has a usage. Empty if it is worth tuning.
std::string whyNotTuned(const Wishes &Asked, const Decision &Verdict);

/// Sorts, and variants for the arguments that were assumed or seen.
std::vector<Candidate> findExperiments(const Wishes &Asked,
                                       const Subject &Kernel);

} // namespace ksplit::search

#endif

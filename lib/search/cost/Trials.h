// Replaces the guessed figures of candidates by ptxas's.
#ifndef KSPLIT_SEARCH_COST_TRIALS_H
#define KSPLIT_SEARCH_COST_TRIALS_H

#include "search/Decision.h"

namespace ksplit::search {

/// A decision in the making.
struct Trial {
  Decision *For;
  std::vector<Candidate> Candidates;
};

/// Drops what does not compile, notes why in its decision, and ranks the rest.
/// What has not been started by \p Until is dropped too.
llvm::Error compileAll(std::vector<Trial> &Trials, unsigned Jobs,
                       Deadline Until = {});

/// Likewise, for candidates whose failure is no fault of the kernel's. Returns
/// each trial's refusal, and leaves the decisions as they were.
llvm::Expected<std::vector<std::optional<Diagnostic>>>
compileAside(std::vector<Trial> &Trials, unsigned Jobs, Deadline Until);

} // namespace ksplit::search

#endif

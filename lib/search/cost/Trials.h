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
/// What a deadline has kept from being compiled is dropped too.
llvm::Error compileAll(std::vector<Trial> &Trials, unsigned Jobs);

struct TrialFailure {
  std::optional<Diagnostic> Refusal;
  std::optional<Candidate> Rejected;
};

/// Likewise, for candidates whose failure is no fault of the kernel's. Returns
/// what it would have noted in each decision.
llvm::Expected<std::vector<TrialFailure>>
compileAside(std::vector<Trial> &Trials, unsigned Jobs);

} // namespace ksplit::search

#endif

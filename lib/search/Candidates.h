// The plans that are worth compiling, found with guessed register counts.
#ifndef KSPLIT_SEARCH_CANDIDATES_H
#define KSPLIT_SEARCH_CANDIDATES_H

#include "search/CostModel.h"

namespace ksplit::search {

struct Candidate {
  plan::Split Parts;
  std::vector<Profile> Profiles;
  /// Guessed at first, then from ptxas.
  std::vector<toolchain::Figures> Compiled;
  double Clocks = 0;
  /// One stage is nearly the whole kernel over again.
  bool IsVacuous = false;

  /// For a dispatch: the original's, over the gain of the stage that gains
  /// most.
  double clocksIn(const CostModel &Model) const;
  void predict(const CostModel &Model) { Clocks = clocksIn(Model); }
};

inline bool isBetter(const Candidate &Left, const Candidate &Right) {
  return std::pair(Left.IsVacuous, Left.Clocks) <
         std::pair(Right.IsVacuous, Right.Clocks);
}

struct SearchSpace {
  analysis::Facts &Known;
  const analysis::Overlap &Aliases;
  const CostModel &Model;
};

Candidate candidateOf(const SearchSpace &In, plan::Split Parts);
llvm::Expected<Candidate> makeCandidate(const SearchSpace &In,
                                        const plan::Plan &Wanted);

struct Shortlist {
  std::vector<Candidate> Candidates;
  /// Why the most promising cut that was refused cannot be made.
  std::optional<Diagnostic> Refusal;
};

Shortlist findCandidates(const SearchSpace &In);

/// A plan for each branch below \p Root that has several heavy arms.
std::vector<plan::Plan> findQueues(const analysis::Facts &Known,
                                   const analysis::Node &Root);

/// Nothing if no heavy arm is one that the host can decide.
llvm::Expected<std::optional<Candidate>> findDispatch(const SearchSpace &In);

/// Ways to share a block's stores among \p Count stages, in several orders.
std::vector<plan::Plan> groupOutputs(const SearchSpace &In,
                                     const analysis::Node &Block,
                                     unsigned Count);

} // namespace ksplit::search

#endif

// The plans that are worth compiling, found with guessed register counts.
#ifndef KSPLIT_SEARCH_PROPOSE_CANDIDATES_H
#define KSPLIT_SEARCH_PROPOSE_CANDIDATES_H

#include "search/cost/CostModel.h"

namespace ksplit::search {

struct Candidate {
  program::Program Parts;
  /// Empty for a dispatch.
  plan::Plan Wanted;
  std::vector<Profile> Profiles;
  /// How often each stage runs for an average thread.
  std::vector<double> Runs;
  /// Guessed at first, then from ptxas.
  std::vector<toolchain::Figures> Compiled;
  double Clocks = 0;
  /// One stage is nearly the whole kernel over again.
  bool IsVacuous = false;
  /// Why it has no queues, although its cuts call for them.
  std::optional<Diagnostic> Missed;

  /// For a dispatch: the original's, over the gain of the stage that gains
  /// most.
  double clocksIn(const CostModel &Model) const;
  double launches() const;
  void predict(const CostModel &Model);
};

inline bool isBetter(const Candidate &Left, const Candidate &Right) {
  return std::pair(Left.IsVacuous, Left.Clocks) <
         std::pair(Right.IsVacuous, Right.Clocks);
}

struct SearchSpace {
  analysis::Facts &Known;
  const analysis::Overlap &Aliases;
  const CostModel &Model;
  program::Rescue Limits;
  /// Also finds more cuts where no more gain is predicted.
  bool IsThorough = false;
};

Candidate candidateOf(const SearchSpace &In, program::Program Parts);
llvm::Expected<Candidate> makeCandidate(const SearchSpace &In,
                                        const plan::Plan &Wanted);

/// With queues where the cuts call for them and the code allows them.
llvm::Expected<Candidate> makeBestScheduled(const SearchSpace &In,
                                            plan::Plan Wanted, bool IsAsked);

struct Shortlist {
  std::vector<Candidate> Candidates;
  /// Why the most promising cut that was refused cannot be made.
  std::optional<Diagnostic> Refusal;
};

Shortlist findCandidates(const SearchSpace &In);

/// Plans for each branch below \p Root on per-thread data that has heavy arms.
std::vector<plan::Plan> findQueues(const analysis::Facts &Known,
                                   const analysis::Node &Root);
/// True if one of the cuts is in such an arm.
bool cutsHeavyArm(analysis::Facts &Known, const plan::Plan &Wanted);

/// Nothing if no heavy arm depends only on the arguments, or with \p MayLoad on
/// a value that all threads load.
llvm::Expected<std::optional<Candidate>> findDispatch(const SearchSpace &In,
                                                      bool MayLoad);

/// Plans with no cut, each of which keeps one loop from being unrolled.
std::vector<plan::Plan> findUnrolled(analysis::Facts &Known);

/// Likewise for one heavy call from being inlined.
std::vector<plan::Plan> findInlined(analysis::Facts &Known);

/// Ways to share a block's stores among \p Count stages, in several orders.
std::vector<plan::Plan> groupOutputs(const SearchSpace &In,
                                     const analysis::Node &Block,
                                     unsigned Count);

} // namespace ksplit::search

#endif

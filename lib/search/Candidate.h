// A plan, its program, and the time that is predicted for it.
#ifndef KSPLIT_SEARCH_CANDIDATE_H
#define KSPLIT_SEARCH_CANDIDATE_H

#include "search/Subject.h"

namespace ksplit::search {

/// A smaller predicted gain is within the model's error.
constexpr double ClearGain = 1.25;
constexpr double ClearLoss = 0.97;

struct StageEstimate {
  unsigned Variant = 0;
  Profile Work;
  /// How often it runs for an average thread.
  double Runs = 1;
  /// Guessed at first, then from ptxas.
  toolchain::Figures Compiled;
};

struct Candidate {
  /// With the settings of each stage written out.
  plan::Plan Plan;
  std::shared_ptr<const program::Program> Program;
  /// As Program->stages().
  std::vector<StageEstimate> Stages;
  /// For each variant, the original's work in the launches that it takes.
  std::vector<Profile> Baselines;
  /// With several variants: the original's, over the largest of their gains.
  double Clocks = 0;
  /// The Clocks, less a credit for each arm that gets a chain of its own.
  double Rank = 0;
  /// One stage is nearly the whole kernel over again.
  bool IsVacuous = false;
  /// Its variants are there to be compiled, and thinned out. See Options.h.
  bool IsSampling = false;
  /// Why its cuts regroup no threads, although they call for that.
  std::optional<Diagnostic> Missed;

  double clocksOf(size_t Variant, const CostModel &Model) const;
  double gainOf(size_t Variant, const CostModel &Model) const;
  double gainIn(const CostModel &Model) const;
  /// True for a variant with cuts in a plan that selects by the arguments.
  bool isChainOfArm(size_t Variant) const;
  /// False if its gain comes from what the model does not see.
  bool isPredictable() const;
  /// The least predicted gain at which it is taken unmeasured.
  double clearGain(const CostModel &Model) const;
  std::vector<toolchain::Figures> figures() const;
  /// Sets the Clocks from the stages' figures.
  void predict(const CostModel &Model);
};

inline bool isBetter(const Candidate &Left, const Candidate &Right) {
  return std::pair(Left.IsVacuous, Left.Rank) <
         std::pair(Right.IsVacuous, Right.Rank);
}

/// With guessed figures.
llvm::Expected<Candidate> makeCandidate(const Subject &Kernel, plan::Plan Plan,
                                        plan::Blame Key = nullptr);

/// Likewise, but without the variants that no launch can reach.
llvm::Expected<Candidate> makeReachable(const Subject &Kernel, plan::Plan Plan);

/// \p Plan has the stages of \p Old, which keep their figures.
Candidate withPlan(const Subject &Kernel, const Candidate &Old,
                   plan::Plan Plan);

} // namespace ksplit::search

#endif

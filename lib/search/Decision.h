// Whether a kernel is split, how, and why.
#ifndef KSPLIT_SEARCH_DECISION_H
#define KSPLIT_SEARCH_DECISION_H

#include "emit/Site.h"
#include "plan/PlanFile.h"
#include "search/Candidate.h"
#include "search/Usage.h"
#include "search/propose/Rescue.h"
#include "support/Deadline.h"
#include "llvm/Support/GlobPattern.h"

namespace ksplit::search {

struct Wishes {
  std::string Root;
  /// A kernel must match one, if there are any.
  std::vector<llvm::GlobPattern> Kernels;
  std::vector<Location> Cuts;
  bool Force = false;
  unsigned Jobs = 0;
  Demands Needs;
  /// Keeps the candidates for measuring, and follows no stored plan.
  bool Tunes = false;
  /// The wrappers choose by their own timings.
  bool IsAdaptive = false;
  /// Each gives a variant to the kernels that have these arguments.
  std::vector<plan::Constants> Assumed;
  /// For `tune`, once the program has run.
  const Usage *Seen = nullptr;
  /// No kernel is searched, and no candidate compiled, after this.
  ksplit::Deadline Deadline;
  /// Only the kernels with a stored plan or a marker count, and a tuned plan is
  /// taken without ptxas's figures.
  bool FollowsPlanAlone = false;
};

/// What binds the planner's hands for one kernel.
struct Mandate {
  /// Of a kernel that cannot run as it is, or that the user set limits for.
  std::vector<std::string> Purposes;
  /// The user chose the cuts or set limits, so a refusal is an error.
  bool IsFromUser = false;
  /// The entry of the plan file that it follows.
  std::optional<plan::StoredPlan> Followed;
};

struct Decision {
  std::unique_ptr<const Subject> Kernel;
  Mandate Asked;
  /// Of those that were compiled.
  std::unique_ptr<Candidate> Best;
  /// For `tune`, or else those that came after the Best.
  std::vector<Candidate> Contenders;
  /// The first that nvcc rejected, which a name that is hidden may explain.
  std::optional<Candidate> Rejected;
  /// Likewise, of the edits with copies from other files.
  std::optional<Candidate> RejectedCopy;
  /// The loop whose unrolling costs most registers, and those left without it.
  std::optional<std::pair<Location, unsigned>> Unrolled;
  /// Where a queue may pay, although only a measurement can tell.
  std::optional<Location> LongShot;
  /// The loops that a team could share, or else why a heavy one cannot be.
  std::set<Location> Shareable;
  std::optional<Diagnostic> Unshareable;
  /// If the Best has a variant for small grids: its other variants, or why it
  /// has none.
  std::unique_ptr<Candidate> ForLargeGrids;
  std::string WhyOnlySmallGrids;
  bool Splits = false;
  bool IsAdaptive = false;
  /// Why it is not split.
  std::string Reason;
  std::optional<Diagnostic> Refusal;
  /// Why a plan that might have gained more was not possible.
  std::optional<Diagnostic> Missed;

  const model::Kernel &kernel() const { return Kernel->kernel(); }
  const CostModel &model() const { return Kernel->Model; }
  /// The Best, less its variant for small grids. Null if that leaves nothing.
  const Candidate *forLargeGrids() const {
    return Best && Best->Plan.servesSmallGrids() ? ForLargeGrids.get()
                                                 : Best.get();
  }
  double predictedGain() const;
  /// \p Refined has the cuts of the Best, and so keeps what was found of them.
  void refineBest(Candidate Refined) {
    Refined.IsVacuous = Best->IsVacuous;
    Refined.Missed = Best->Missed;
    *Best = std::move(Refined);
  }

  /// Of a decision that has a Best.
  emit::SplitKernel split() const { return split(*Best); }
  emit::SplitKernel split(const Candidate &Compiled) const;
};

/// A kernel that ptxas reports, and of which there is no model.
struct OtherKernel {
  std::string Name;
  std::string MangledName;
  toolchain::Figures Compiled;
  /// Otherwise Clang did not find it in the source.
  bool IsOfLibrary = false;
};

struct Decisions {
  std::deque<Decision> Kernels;
  std::vector<OtherKernel> Others;
  std::vector<Diagnostic> Warnings;
  /// Cuts that the user asked for and cannot have.
  std::vector<Diagnostic> Errors;
};

} // namespace ksplit::search

#endif

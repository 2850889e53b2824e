// Decides, for each kernel, whether and where to split it.
#ifndef KSPLIT_SEARCH_PLANNER_H
#define KSPLIT_SEARCH_PLANNER_H

#include "emit/Stages.h"
#include "plan/PlanFile.h"
#include "search/Source.h"
#include "search/cost/Weight.h"
#include "search/propose/Candidates.h"
#include "search/propose/Rescue.h"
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
};

struct Decision {
  const Source *In = nullptr;
  std::unique_ptr<analysis::Facts> Known;
  toolchain::Figures Compiled;
  unsigned BlockThreads = 0;
  /// No launch shows the block's size.
  bool BlockIsAssumed = false;
  std::unique_ptr<CostModel> Model;
  /// Null if it was never searched.
  std::unique_ptr<analysis::Overlap> Aliases;
  std::vector<HeavyPoint> Weight;

  /// The fewest threads in a block and in a grid that a launch shows, or zero.
  unsigned SmallestBlock = 0;
  uint64_t SmallestGrid = 0;
  /// The loop whose unrolling costs most registers, and those left without it.
  std::optional<std::pair<Location, unsigned>> Unrolled;
  /// Of a kernel that cannot run as it is, or that the user set limits for.
  std::vector<std::string> Purposes;

  /// The user chose the cuts, or set limits.
  bool IsAsked = false;
  plan::Plan Marked;
  /// The entry of the plan file that it follows.
  std::optional<plan::StoredPlan> Followed;
  /// For `tune`, or else those that came after the Best.
  std::vector<Candidate> Contenders;
  /// The first that nvcc rejected, which a name that is hidden may explain.
  std::optional<Candidate> Rejected;
  /// Of those that were compiled.
  std::unique_ptr<Candidate> Best;
  bool Splits = false;
  unsigned LeastThreads = 0;
  bool IsAdaptive = false;
  /// Why it is not split.
  std::string Reason;
  std::optional<Diagnostic> Refusal;
  /// Why a plan that might have gained more was not possible.
  std::optional<Diagnostic> Missed;

  const model::Kernel &kernel() const { return Known->kernel(); }
  const CostModel &model() const { return *Model; }
  SearchSpace space() const { return {*Known, *Aliases, *Model}; }
  /// If the block is assumed, the least for the usual sizes.
  double predictedGain() const;
  /// Of a decision that has a Best.
  emit::SplitKernel split() const { return split(*Best); }
  emit::SplitKernel split(const Candidate &Chosen) const;
};

/// The threshold of a split that is predicted to lose at every size.
constexpr unsigned NeverWorthwhile = ~0U;

struct Decisions {
  std::deque<Decision> Kernels;
  std::vector<Diagnostic> Warnings;
  /// Cuts that the user asked for and cannot have.
  std::vector<Diagnostic> Errors;
};

llvm::Expected<Decisions> decide(const std::deque<Source> &Sources,
                                 const Wishes &Asked,
                                 const plan::PlanFile &Stored);

/// For a decision with a Best: \p Wanted in its place, compiled.
llvm::Expected<Candidate> tryPlan(Decision &Made, const plan::Plan &Wanted);

/// Sets the size from which the wrapper runs the Best.
void setThreshold(Decision &Made, bool Force);

} // namespace ksplit::search

#endif

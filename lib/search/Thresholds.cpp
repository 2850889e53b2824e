#include "search/Thresholds.h"
#include "search/cost/Leanest.h"
#include "search/mappings/MappingModel.h"

namespace ksplit::search {

double launchesOf(const program::Variant &Variant) {
  double All = 0;
  for (const program::Stage &Stage : Variant.Stages) {
    double Times = 1;
    for (unsigned Index : Stage.Within)
      Times *= Variant.Loops[Index].Rounds;
    All += Times;
  }
  return All;
}

unsigned leastThreadsOf(const Subject &Kernel, const Candidate &Compiled,
                        size_t Variant) {
  const CostModel &Model = Kernel.Model;
  const program::Variant &Built = Compiled.Program->Variants[Variant];
  unsigned Margin = 1;
  for (const program::Stage &Stage : Built.Stages)
    Margin = std::max(Margin, modelOf(Stage.Mapping).sizeMargin());
  return std::max(Margin *
                      Model.leastThreads(Model.originalClocks() /
                                             Compiled.gainOf(Variant, Model),
                                         launchesOf(Built)),
                  predictLeanest(Kernel, Compiled, Variant).LeastThreads);
}

/// Of the variants that have no threshold of their own.
static double commonLaunchesOf(const Candidate &Best) {
  double Launches = 0;
  for (auto [Index, Variant] : llvm::enumerate(Best.Program->Variants))
    Launches += Best.isChainOfArm(Index) ? 0 : launchesOf(Variant);
  return Launches;
}

static unsigned predictThreshold(const Decision &Verdict) {
  const CostModel &Model = Verdict.model();
  const Candidate &Best = *Verdict.Best;
  // Two waves of the lightest threads repay a few short launches.
  if (!Best.isPredictable())
    return 2 * Model.target().Warps * toolchain::WarpSize;
  if (Verdict.IsAdaptive)
    return Model.leastThreads(
        std::min(Best.Clocks, Model.originalClocks() / ClearGain),
        commonLaunchesOf(Best));
  if (Verdict.predictedGain() < ClearLoss)
    return plan::NeverWorthwhile;
  if (!Best.Plan.leavesOutArms())
    return leastThreadsOf(*Verdict.Kernel, Best, 0);
  // The arm that runs may be so short that the wrapper's own time shows, or
  // that of the stages that leave at once.
  unsigned Margin = Best.Plan.IsSelectedOnDevice ? 8 : 2;
  double Gain = 1;
  for (size_t Index = 0; Index < Best.Plan.Variants.size(); ++Index)
    if (!Best.isChainOfArm(Index))
      Gain = std::max(Gain, Best.gainOf(Index, Model));
  return Margin * Model.leastThreads(Model.originalClocks() / Gain,
                                     commonLaunchesOf(Best));
}

void setThresholds(Decision &Verdict, bool Force) {
  plan::Plan Plan = Verdict.Best->Plan;
  bool RunsAlways = Force || !Verdict.Asked.Purposes.empty();
  if (!RunsAlways && Verdict.Asked.Followed)
    return;
  Plan.LeastThreads =
      RunsAlways || Plan.Limits.HasNoFallback ? 0 : predictThreshold(Verdict);
  for (auto [Index, Planned] : llvm::enumerate(Plan.Variants)) {
    unsigned Own = !RunsAlways && Verdict.Best->isChainOfArm(Index)
                       ? leastThreadsOf(*Verdict.Kernel, *Verdict.Best, Index)
                       : 0;
    Planned.Assumes.LeastThreads = Own > Plan.LeastThreads ? Own : 0;
  }
  *Verdict.Best = withPlan(*Verdict.Kernel, *Verdict.Best, std::move(Plan));
}

} // namespace ksplit::search

#include "search/Candidate.h"
#include "search/mappings/MappingModel.h"
#include "search/propose/Rescue.h"
#include <cmath>

namespace ksplit::search {

/// The part of a loop's iterations that its rounds get through.
static double coveredShareOf(analysis::Facts &Analysis,
                             const program::Variant &Variant,
                             const program::Loop &Repeated) {
  constexpr double UsualLength = 12;
  // Of a sweep over an array that the arguments measure.
  constexpr double SweepLength = 200;
  if (Repeated.Trips)
    return 1;
  double Length = Repeated.DependsOnData
                      ? std::min(Repeated.LikelyIterations, UsualLength)
                  : Analysis.iterationsOf(*Repeated.Source) == 0
                      ? SweepLength
                      : Repeated.LikelyIterations;
  double Visits = 1;
  for (const program::Stage &Stage : Variant.Stages)
    if (!Stage.Within.empty() &&
        &Variant.Loops[Stage.Within.back()] == &Repeated)
      Visits = std::max(Visits, modelOf(Stage.Mapping).shareOf(Variant, Stage) *
                                    Length);
  return std::min(1.0, Repeated.Rounds / Visits);
}

static double runsOf(analysis::Facts &Analysis, const program::Variant &Variant,
                     const program::Stage &Stage) {
  double Runs = modelOf(Stage.Mapping).shareOf(Variant, Stage);
  for (unsigned Index : Stage.Within)
    Runs *= Variant.Loops[Index].LikelyIterations *
            coveredShareOf(Analysis, Variant, Variant.Loops[Index]);
  for (const program::Loop &Repeated : Variant.Loops)
    if (Repeated.Source == Stage.Finishes)
      Runs *= (1 - coveredShareOf(Analysis, Variant, Repeated)) /
              static_cast<double>(llvm::count_if(
                  Variant.Stages, [&](const program::Stage &Other) {
                    return Other.Finishes == Stage.Finishes;
                  }));
  return Runs;
}

/// For each thread.
static double sharedTrafficOf(const Subject &Kernel,
                              const program::Stage &Stage) {
  constexpr double UsualDynamicBytes = 32;
  double Bytes = 0;
  for (model::VariableId Id : llvm::concat<const model::VariableId>(
           Stage.RestoresShared, Stage.SavesShared)) {
    const model::Variable &Named = Kernel.kernel().Variables[Id];
    Bytes += Named.IsExtern ? UsualDynamicBytes
                            : static_cast<double>(Named.Size) /
                                  Kernel.Model.blockThreads();
  }
  return Bytes;
}

static bool selectsVariants(const program::Program &Program) {
  return Program.leavesOutArms() || Program.Variants.size() > 1;
}

static bool repeatsTheWhole(const Subject &Kernel, const Candidate &Estimated) {
  constexpr double NearlyAll = 0.9;
  const program::Program &Program = *Estimated.Program;
  if (Program.Limits.needsCopy() ||
      llvm::any_of(Program.stages(), [](const program::Stage *Stage) {
        return modelOf(Stage->Mapping).gainsByData();
      }))
    return false;
  const Profile &Whole = Kernel.Model.whole();
  return !Program.rolledLoops().empty() ||
         llvm::any_of(Estimated.Stages, [&](const StageEstimate &Stage) {
           return Stage.Runs * (latencyOf(Stage.Work.Cost) +
                                Stage.Work.LoadedBytes) >=
                      NearlyAll * (latencyOf(Whole.Cost) + Whole.LoadedBytes) &&
                  Stage.Compiled.Registers >=
                      NearlyAll * Kernel.Model.guessFigures(Whole).Registers;
         });
}

static void estimate(const Subject &Kernel, Candidate &Built) {
  analysis::Facts &Analysis = *Kernel.Analysis;
  for (auto [Index, Variant, Planned] :
       llvm::enumerate(Built.Program->Variants, Built.Plan.Variants)) {
    Planned.Settings.Stages.clear();
    for (const program::Stage &Stage : Variant.Stages) {
      Profile Work = modelOf(Stage.Mapping).workOf(Analysis, Variant, Stage);
      Work.MemoryBytes += sharedTrafficOf(Kernel, Stage);
      Built.Stages.push_back({static_cast<unsigned>(Index), Work,
                              runsOf(Analysis, Variant, Stage),
                              Kernel.Model.guessFigures(Work)});
      Planned.Settings.Stages.push_back(Stage.Settings);
    }
    Built.Baselines.push_back(
        selectsVariants(*Built.Program) && Variant.Stages.size() == 1
            ? Built.Stages.back().Work
        : Variant.LeftOut.empty() ? Kernel.Model.whole()
                                  : profileOf(Analysis, Variant.Whole));
  }
}

double Candidate::clocksOf(size_t Variant, const CostModel &Model) const {
  double Sum = 0;
  for (auto [Stage, Estimate] : llvm::zip(Program->stages(), Stages))
    // A stage that cannot launch counts even if it should seldom run.
    if (Estimate.Variant == Variant)
      Sum += std::max(Estimate.Runs, 1e-6) *
             Model.forStage(Stage->Settings.Block)
                 .clocks(Estimate.Work, Estimate.Compiled);
  return Sum;
}

double Candidate::gainOf(size_t Variant, const CostModel &Model) const {
  return Model.clocks(Baselines[Variant], Model.measured()) /
         clocksOf(Variant, Model);
}

double Candidate::gainIn(const CostModel &Model) const {
  double Gain = 0;
  for (size_t Variant = 0; Variant < Baselines.size(); ++Variant)
    Gain = std::max(Gain, gainOf(Variant, Model));
  return Gain;
}

bool Candidate::isChainOfArm(size_t Variant) const {
  return selectsVariants(*Program) && !Plan.Variants[Variant].Cuts.empty();
}

bool Candidate::isPredictable() const {
  return !Plan.hasConstants() && !Plan.servesSmallGrids() &&
         !Program->isOnlyEdited() &&
         llvm::all_of(Program->stages(), [](const program::Stage *Stage) {
           return modelOf(Stage->Mapping).isPredictable();
         });
}

/// True for a chain whose stages repeat no work, spill nothing and lose no
/// warps. All that it can lose is what its added traffic takes.
static bool onlyAddsTraffic(const Candidate &Split, const CostModel &Model) {
  constexpr double ForPrologues = 1.05;
  const program::Variant &Chain = Split.Program->Variants.front();
  unsigned Warps = Model.occupancy(Model.measured()).Warps;
  double Instructions = 0;
  for (const StageEstimate &Stage : Split.Stages) {
    if (Stage.Compiled.SpillStoreBytes > 0 ||
        Model.occupancy(Stage.Compiled).Warps < Warps)
      return false;
    Instructions += Stage.Work.Cost.Instructions;
  }
  return Split.Program->Variants.size() == 1 && Split.Stages.size() > 1 &&
         !Split.Plan.leavesOutArms() && Chain.Loops.empty() &&
         Chain.RegroupedCuts.empty() &&
         Instructions <= ForPrologues * Model.whole().Cost.Instructions;
}

double Candidate::clearGain(const CostModel &Model) const {
  constexpr double WithLittleAtStake = 1.15;
  constexpr double SavedForEachAdded = 3;
  double AddedBytes = -Model.whole().MemoryBytes;
  for (const StageEstimate &Stage : Stages)
    AddedBytes += Stage.Work.MemoryBytes;
  double Added = AddedBytes * toolchain::WarpSize / Model.target().MemoryBytes;
  return onlyAddsTraffic(*this, Model) &&
                 Model.originalClocks() - Clocks >= SavedForEachAdded * Added
             ? WithLittleAtStake
             : ClearGain;
}

std::vector<toolchain::Figures> Candidate::figures() const {
  std::vector<toolchain::Figures> All;
  for (const StageEstimate &Stage : Stages)
    All.push_back(Stage.Compiled);
  return All;
}

void Candidate::predict(const CostModel &Model) {
  constexpr double NearlyAsLong = 0.95;
  // An original that cannot launch takes forever, and gives no ratio.
  if (!selectsVariants(*Program) || !std::isfinite(Model.originalClocks())) {
    Rank = Clocks = clocksOf(0, Model);
    return;
  }
  Rank = Clocks = Model.originalClocks() / gainIn(Model);
  IsVacuous = Clocks > NearlyAsLong * Model.originalClocks();
  for (size_t Variant = 0; Variant < Baselines.size(); ++Variant)
    if (isChainOfArm(Variant) && Baselines.size() > 1)
      Rank /= gainOf(Variant, Model);
}

static llvm::Expected<Candidate> build(const Subject &Kernel, plan::Plan Plan,
                                       plan::Blame Key) {
  auto Program =
      program::buildProgram(*Kernel.Analysis, Kernel.Launches.Same, Plan, Key);
  if (!Program)
    return Program.takeError();
  bool HasSettings = !Plan.stageSettings().empty();
  Candidate Built{std::move(Plan), std::make_shared<const program::Program>(
                                       std::move(*Program))};
  estimate(Kernel, Built);
  if (!HasSettings)
    if (plan::Plan Fitted = withSmallBlocks(Kernel.Model, Built);
        Fitted != Built.Plan)
      return build(Kernel, std::move(Fitted), Key);
  holdToLimits(Kernel.Model, Built);
  Built.IsVacuous = repeatsTheWhole(Kernel, Built);
  Built.predict(Kernel.Model);
  return Built;
}

llvm::Expected<Candidate> makeCandidate(const Subject &Kernel, plan::Plan Plan,
                                        plan::Blame Key) {
  // Every search takes its steps through here, and so ends soon.
  if (Kernel.isOutOfTime())
    return failForTime();
  return build(Kernel, std::move(Plan), Key);
}

llvm::Expected<Candidate> makeReachable(const Subject &Kernel,
                                        plan::Plan Plan) {
  auto Whole = makeCandidate(Kernel, Plan);
  if (!Whole)
    return Whole;
  Plan.Variants.clear();
  for (auto [Planned, Built] :
       llvm::zip_equal(Whole->Plan.Variants, Whole->Program->Variants))
    if (!Built.Holds.isFalse())
      Plan.Variants.push_back(Planned);
  return Plan == Whole->Plan ? std::move(Whole) : makeCandidate(Kernel, Plan);
}

Candidate withPlan(const Subject &Kernel, const Candidate &Old,
                   plan::Plan Plan) {
  if (Plan == Old.Plan)
    return Old;
  Candidate New = llvm::cantFail(build(Kernel, std::move(Plan), {}));
  for (auto [Stage, Before] : llvm::zip_equal(New.Stages, Old.Stages))
    Stage.Compiled = Before.Compiled;
  New.IsVacuous = Old.IsVacuous;
  New.Missed = Old.Missed;
  New.predict(Kernel.Model);
  return New;
}

} // namespace ksplit::search

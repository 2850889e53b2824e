#include "search/propose/Dispatch.h"
#include "analysis/flow/Slice.h"
#include "analysis/host/Simplify.h"
#include "program/cuts/Arms.h"
#include "program/cuts/Placement.h"
#include "program/stages/Stages.h"
#include "search/Thresholds.h"

namespace ksplit::search {
using namespace analysis;

static std::vector<program::Arm> armsOf(const Subject &Kernel, bool OnDevice) {
  return program::findArms(*Kernel.Analysis,
                           Overlap(*Kernel.Analysis, Kernel.Launches.Same),
                           OnDevice);
}

static HostExpr testOf(llvm::ArrayRef<program::Arm> Arms,
                       const plan::Variant &Planned) {
  return program::noneRuns(
      llvm::cantFail(program::armsAt(Arms, Planned.Assumes.LeftOut)));
}

static unsigned warpsWith(const Subject &Kernel, const program::Arm &Alone) {
  unsigned Warps = ~0U;
  for (const model::Statement *Part : Alone.Statements) {
    Effects Touched =
        summarize(Kernel.kernel(), Kernel.Analysis->flowOf(*Part));
    Warps = std::min(Warps, Kernel.Model
                                .occupancy(Kernel.Model.guessFigures(
                                    profileOf(*Kernel.Analysis, Touched)))
                                .Warps);
  }
  return Warps;
}

/// The arms that allow fewer than \p Needed warps. Where arms within an arm are
/// to blame, only they go.
static std::vector<const program::Arm *>
heavierThan(llvm::ArrayRef<program::Arm> Arms, llvm::ArrayRef<unsigned> Warps,
            unsigned Needed) {
  std::vector<const program::Arm *> Heavy;
  std::set<size_t> Excused;
  for (size_t Index = Arms.size(); Index-- > 0;) {
    if (Warps[Index] >= Needed)
      continue;
    if (std::optional<size_t> Outer = Arms[Index].Within;
        Outer && Warps[Index] <= Warps[*Outer])
      Excused.insert(*Outer);
    if (!Excused.contains(Index))
      Heavy.insert(Heavy.begin(), &Arms[Index]);
  }
  return Heavy;
}

/// The sets of arms to leave out, the largest first.
static std::vector<std::vector<const program::Arm *>>
stepsInOccupancy(const Subject &Kernel, llvm::ArrayRef<program::Arm> Arms) {
  constexpr size_t MostVariants = 4;
  constexpr double LeastStep = 1.3;
  const CostModel &Model = Kernel.Model;
  std::vector<unsigned> Warps;
  for (const program::Arm &Alone : Arms)
    Warps.push_back(warpsWith(Kernel, Alone));
  std::set<unsigned> Steps(Warps.begin(), Warps.end());
  Steps.insert(Model.occupancy({}).Warps);
  // From the heaviest up, so that the first steps, which gain most, are kept.
  std::vector<std::vector<const program::Arm *>> LeftOut;
  double Reached = Model.occupancy(Model.guessFigures(Model.whole())).Warps;
  for (unsigned Needed : Steps) {
    std::vector<const program::Arm *> Heavy = heavierThan(Arms, Warps, Needed);
    if (Needed < LeastStep * Reached || Heavy.empty() ||
        LeftOut.size() == MostVariants ||
        (!LeftOut.empty() && Heavy == LeftOut.front()))
      continue;
    LeftOut.insert(LeftOut.begin(), std::move(Heavy));
    Reached = Needed;
  }
  return LeftOut;
}

llvm::Expected<plan::Plan> planDispatch(const Subject &Kernel, bool OnDevice) {
  Facts &Analysis = *Kernel.Analysis;
  std::vector<program::Arm> Arms = armsOf(Kernel, OnDevice);
  plan::Plan Dispatch;
  for (const auto &Heavy : stepsInOccupancy(Kernel, Arms)) {
    plan::Variant Planned;
    for (const program::Arm *Left : Heavy) {
      if (Left->First != model::None)
        Planned.Assumes.LeftOut.insert(Left->First);
      Dispatch.IsSelectedOnDevice |= !Left->Met.Loads.empty();
    }
    auto Built = program::buildStages(Analysis, Overlap(Analysis), Planned,
                                      program::statementsOf(Heavy), nullptr);
    if (!Built)
      return Built.takeError();
    if (!Built->Stages.empty() && !Planned.Assumes.LeftOut.empty())
      Dispatch.Variants.push_back(std::move(Planned));
  }
  if (Dispatch.Variants.empty() || Dispatch.IsSelectedOnDevice != OnDevice)
    return plan::Plan();
  if (OnDevice)
    Dispatch.Variants.emplace_back();
  return Dispatch;
}

/// Takes out the variants to which the earlier ones leave no launch.
static void dropUnreachable(const Subject &Kernel, plan::Plan &Dispatch) {
  std::vector<program::Arm> Arms = armsOf(Kernel, Dispatch.IsSelectedOnDevice);
  HostExpr Declined = HostExpr::truth(true);
  std::erase_if(Dispatch.Variants, [&](const plan::Variant &Planned) {
    HostExpr Holds = testOf(Arms, Planned);
    bool IsReached = mayHold(HostExpr::allOf({Declined, Holds}));
    Declined = HostExpr::allOf({Declined, !Holds});
    return !IsReached;
  });
}

llvm::Expected<std::optional<Candidate>> findDispatch(const Subject &Kernel,
                                                      bool OnDevice) {
  auto Dispatch = planDispatch(Kernel, OnDevice);
  if (!Dispatch)
    return Dispatch.takeError();
  if (!Dispatch->Variants.empty())
    dropUnreachable(Kernel, *Dispatch);
  if (!Dispatch->leavesOutArms() ||
      (OnDevice && !Dispatch->Variants.back().Assumes.LeftOut.empty()))
    return std::nullopt;
  auto Built = makeCandidate(Kernel, *Dispatch);
  if (!Built)
    return Built.takeError();
  // An arm that is heavy by itself may still be a small part of the kernel.
  constexpr double MostKept = 0.95;
  if (const StageEstimate &Lightest = Built->Stages.front();
      Lightest.Compiled.Registers >= toolchain::MostRegisters &&
      Lightest.Work.Cost.Instructions >
          MostKept * Kernel.Model.whole().Cost.Instructions)
    return std::nullopt;
  return std::move(*Built);
}

/// The outermost arms that cannot run where \p Premise holds.
static plan::Assumptions armsRuledOut(Facts &Analysis,
                                      llvm::ArrayRef<program::Arm> Arms,
                                      const HostExpr &Premise) {
  plan::Assumptions Assumes;
  std::set<size_t> Gone;
  for (auto [Index, Arm] : llvm::enumerate(Arms)) {
    if (Arm.Within && Gone.contains(*Arm.Within)) {
      Gone.insert(Index);
      continue;
    }
    CallSet Expanded;
    if (Arm.First == model::None ||
        mayHold(HostExpr::allOf({Premise, Arm.Runs})) ||
        llvm::errorToBool(
            program::expose(Analysis, Arm.First, false, Expanded)))
      continue;
    Gone.insert(Index);
    Assumes.LeftOut.insert(Arm.First);
  }
  return Assumes;
}

/// One for each arm that all variants lack, or for all of them if they are
/// many.
static std::vector<plan::Assumptions>
launchesLeftOver(const Subject &Kernel, const plan::Plan &Dispatch) {
  constexpr size_t MostSearched = 3;
  std::vector<program::Arm> Arms = armsOf(Kernel, /*OnDevice=*/false);
  HostExpr Declined = HostExpr::truth(true);
  for (const plan::Variant &Planned : Dispatch.Variants)
    Declined = HostExpr::allOf({Declined, !testOf(Arms, Planned)});
  std::vector<HostExpr> Premises;
  for (const program::Arm *Heavy : llvm::cantFail(
           program::armsAt(Arms, Dispatch.Variants.back().Assumes.LeftOut)))
    Premises.push_back(HostExpr::allOf({Declined, Heavy->Runs}));
  if (Premises.size() > MostSearched)
    Premises = {Declined};
  std::vector<plan::Assumptions> All;
  for (const HostExpr &Premise : Premises)
    if (plan::Assumptions Assumes =
            armsRuledOut(*Kernel.Analysis, Arms, Premise);
        mayHold(Premise) && !llvm::is_contained(All, Assumes))
      All.push_back(std::move(Assumes));
  // The first that fits runs, so the narrowest go first.
  std::ranges::sort(All, std::greater(), [](const plan::Assumptions &Assumes) {
    return std::pair(Assumes.LeftOut.size(), Assumes);
  });
  return All;
}

std::vector<Candidate> findChainsOfArms(const SearchSpace &In,
                                        const plan::Plan &Dispatch) {
  // The guesses may have the chains in the wrong order.
  constexpr size_t MostCompiled = 3;
  std::vector<plan::Plan> Plans(MostCompiled, Dispatch);
  for (const plan::Assumptions &Assumes :
       launchesLeftOver(In.Kernel, Dispatch)) {
    std::vector<Candidate> Chains =
        findCuts({In.Kernel, In.Limits, /*IsThorough=*/false, Assumes})
            .Candidates;
    std::erase_if(Chains, std::mem_fn(&Candidate::IsVacuous));
    std::ranges::sort(Chains, isBetter);
    if (!Chains.empty())
      for (auto [Rank, Extended] : llvm::enumerate(Plans))
        Extended.Variants.push_back(
            Chains[std::min(Rank, Chains.size() - 1)].Plan.Variants.front());
  }
  Plans.erase(llvm::unique(Plans), Plans.end());
  std::vector<Candidate> All;
  for (plan::Plan &Extended : Plans) {
    dropUnreachable(In.Kernel, Extended);
    if (Extended == Dispatch)
      continue;
    if (auto Built =
            llvm::expectedToOptional(makeCandidate(In.Kernel, Extended)))
      All.push_back(std::move(*Built));
  }
  return All;
}

Candidate withGainingChains(const Subject &Kernel, const Candidate &Compiled) {
  Candidate Kept = Compiled;
  plan::Plan Plan = Compiled.Plan;
  for (size_t Index = Plan.Variants.size(); Index-- > 0;) {
    if (!Compiled.isChainOfArm(Index))
      continue;
    if (Kernel.worstGain([&](const CostModel &Model) {
          return Compiled.gainOf(Index, Model);
        }) >= ClearGain) {
      Plan.Variants[Index].Assumes.LeastThreads =
          leastThreadsOf(Kernel.Model, Compiled, Index);
      continue;
    }
    Plan.Variants.erase(Plan.Variants.begin() + static_cast<ptrdiff_t>(Index));
    std::erase_if(Kept.Stages, [&](const StageEstimate &Stage) {
      return Stage.Variant == Index;
    });
  }
  return withPlan(Kernel, Kept, std::move(Plan));
}

} // namespace ksplit::search

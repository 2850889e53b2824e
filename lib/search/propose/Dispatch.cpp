#include "search/propose/Dispatch.h"
#include "analysis/flow/Slice.h"
#include "analysis/host/Simplify.h"
#include "program/cuts/Arms.h"
#include "program/cuts/Placement.h"
#include "program/stages/Stages.h"
#include "search/Thresholds.h"
#include "search/cost/Leanest.h"
#include "search/cost/Scenarios.h"

namespace ksplit::search {
using namespace analysis;

std::vector<program::Arm> armsOf(const Subject &Kernel, bool OnDevice) {
  return program::findArms(*Kernel.Analysis,
                           Overlap(*Kernel.Analysis, Kernel.Launches.Same),
                           OnDevice);
}

HostExpr testOf(llvm::ArrayRef<program::Arm> Arms,
                const plan::Variant &Planned) {
  return program::noneRuns(
      llvm::cantFail(program::armsAt(Arms, Planned.Assumes.LeftOut)));
}

std::optional<Diagnostic> whyKept(Facts &Analysis, const program::Arm &Taken,
                                  CallSet &Expanded) {
  if (llvm::Error Refusal =
          program::expose(Analysis, Taken.First, false, Expanded))
    return toDiagnostic(std::move(Refusal));
  return std::nullopt;
}

static unsigned warpsWith(const Subject &Kernel, const program::Arm &Alone) {
  unsigned Warps = Kernel.Model.occupancy({}).Warps;
  // nvcc drops what cannot run.
  if (CallSet Expanded;
      !mayHold(Alone.Runs) || whyKept(*Kernel.Analysis, Alone, Expanded))
    return Warps;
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
        Outer && Warps[Index] < LeastStep * Warps[*Outer])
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

/// The outermost arms that cannot run where \p Premise holds, and are worth
/// leaving out.
static plan::Assumptions armsRuledOut(Facts &Analysis,
                                      llvm::ArrayRef<program::Arm> Arms,
                                      const HostExpr &Premise,
                                      const plan::StatementIds &Chosen = {}) {
  plan::Assumptions Assumes;
  auto IsRuledOut = [&](const program::Arm &Taken) {
    CallSet Expanded;
    return Taken.First != model::None &&
           workOf(Analysis, Taken).Instructions > 0 &&
           !mayHold(HostExpr::allOf({Premise, Taken.Runs})) &&
           !whyKept(Analysis, Taken, Expanded) &&
           (Expanded.empty() || isSizeable(Analysis, Taken));
  };
  std::set<size_t> Gone;
  for (auto [Index, Taken] : llvm::enumerate(Arms))
    if (Taken.Within && Gone.contains(*Taken.Within)) {
      Gone.insert(Index);
    } else if (Chosen.contains(Taken.First) || IsRuledOut(Taken)) {
      Gone.insert(Index);
      Assumes.LeftOut.insert(Taken.First);
    }
  return Assumes;
}

llvm::Expected<bool> hasEffect(Facts &Analysis,
                               llvm::ArrayRef<program::Arm> Arms,
                               const plan::Variant &Planned) {
  auto Built =
      program::buildStages(Analysis, Overlap(Analysis), Planned,
                           program::statementsOf(llvm::cantFail(
                               program::armsAt(Arms, Planned.Assumes.LeftOut))),
                           nullptr);
  if (!Built)
    return Built.takeError();
  return !Built->Stages.empty();
}

llvm::Expected<plan::Plan> planDispatch(const Subject &Kernel, bool OnDevice) {
  Facts &Analysis = *Kernel.Analysis;
  std::vector<program::Arm> Arms = armsOf(Kernel, OnDevice);
  plan::Plan Dispatch;
  HostExpr Declined = HostExpr::truth(true);
  for (const auto &Heavy : stepsInOccupancy(Kernel, Arms)) {
    plan::Variant Planned;
    for (const program::Arm *Left : Heavy) {
      if (Left->First != model::None)
        Planned.Assumes.LeftOut.insert(Left->First);
      Dispatch.IsSelectedOnDevice |= !Left->Met.Loads.empty();
    }
    llvm::Expected<bool> Works = hasEffect(Analysis, Arms, Planned);
    if (!Works)
      return Works.takeError();
    if (!*Works || Planned.Assumes.LeftOut.empty())
      continue;
    // The tests that select it may rule out lighter arms too.
    HostExpr Holds = testOf(Arms, Planned);
    HostExpr Premise = HostExpr::allOf({Declined, Holds});
    if (plan::Variant Narrower{
            armsRuledOut(Analysis, Arms, Premise, Planned.Assumes.LeftOut)};
        mayHold(Premise) && Narrower != Planned &&
        llvm::expectedToOptional(hasEffect(Analysis, Arms, Narrower))
            .value_or(false))
      Planned = std::move(Narrower);
    Declined = HostExpr::allOf({Declined, !Holds});
    Dispatch.Variants.push_back(std::move(Planned));
  }
  if (Dispatch.Variants.empty() || Dispatch.IsSelectedOnDevice != OnDevice)
    return plan::Plan();
  if (OnDevice)
    Dispatch.Variants.emplace_back();
  return Dispatch;
}

void dropUnreachable(const Subject &Kernel, plan::Plan &Dispatch) {
  std::vector<program::Arm> Arms = armsOf(Kernel, Dispatch.IsSelectedOnDevice);
  HostExpr Usual = usualArguments(Kernel.kernel(), Arms);
  HostExpr Declined = HostExpr::truth(true);
  std::erase_if(Dispatch.Variants, [&](const plan::Variant &Planned) {
    HostExpr Holds = testOf(Arms, Planned);
    // On the device, no original follows the last variant.
    if (!(Dispatch.IsSelectedOnDevice && Planned.Assumes.LeftOut.empty()) &&
        !mayHold(HostExpr::allOf({Declined, Holds, Usual})))
      return true;
    Declined = HostExpr::allOf({Declined, !Holds});
    return false;
  });
}

llvm::Expected<std::optional<Candidate>> findDispatch(const Subject &Kernel,
                                                      bool OnDevice) {
  auto Dispatch = planDispatch(Kernel, OnDevice);
  if (!Dispatch)
    return Dispatch.takeError();
  if (!Dispatch->Variants.empty())
    dropUnreachable(Kernel, *Dispatch);
  if (!Dispatch->leavesOutArms())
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

/// One for each arm that all variants lack, or for all of them if they are
/// many.
static std::vector<plan::Assumptions>
launchesLeftOver(const Subject &Kernel, const plan::Plan &Dispatch) {
  constexpr size_t MostSearched = 3;
  std::vector<program::Arm> Arms = armsOf(Kernel, /*OnDevice=*/false);
  HostExpr Declined = HostExpr::truth(true);
  for (const plan::Variant &Planned : Dispatch.Variants)
    Declined = HostExpr::allOf({Declined, !testOf(Arms, Planned)});
  HostExpr Usual = usualArguments(Kernel.kernel(), Arms);
  auto IsLikely = [&](const HostExpr &Premise) {
    return mayHold(HostExpr::allOf({Premise, Usual}));
  };
  std::vector<HostExpr> Premises;
  for (const program::Arm *Heavy : llvm::cantFail(
           program::armsAt(Arms, Dispatch.Variants.back().Assumes.LeftOut)))
    if (HostExpr Premise = HostExpr::allOf({Declined, Heavy->Runs});
        IsLikely(Premise) && isSizeable(*Kernel.Analysis, *Heavy))
      Premises.push_back(std::move(Premise));
  if (Premises.size() > MostSearched)
    Premises = {Declined};
  std::vector<plan::Assumptions> All;
  for (const HostExpr &Premise : Premises)
    if (plan::Assumptions Assumes =
            armsRuledOut(*Kernel.Analysis, Arms, Premise);
        IsLikely(Premise) && !llvm::is_contained(All, Assumes))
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

Candidate withGainingChains(const Subject &Kernel, const Candidate &Compiled,
                            bool WillBeTimed) {
  Candidate Kept = Compiled;
  plan::Plan Plan = Compiled.Plan;
  for (size_t Index = Plan.Variants.size(); Index-- > 0;) {
    if (!Compiled.isChainOfArm(Index))
      continue;
    if (Kernel.worstGain([&](const CostModel &Model) {
          return Compiled.gainOf(Index, Model);
        }) >= ClearGain &&
        (WillBeTimed || !predictLeanest(Kernel, Compiled, Index).loses())) {
      Plan.Variants[Index].Assumes.LeastThreads =
          leastThreadsOf(Kernel, Compiled, Index);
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

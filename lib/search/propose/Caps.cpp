#include "search/propose/Caps.h"

namespace ksplit::search {
using toolchain::Figures;

/// Where the steps in occupancy are depends on the block.
static bool mayCap(const Subject &Kernel) {
  return Kernel.nvcc().hasRegisterCaps() && !Kernel.blockIsAssumed();
}

std::optional<Candidate> findCapped(const Subject &Kernel) {
  // A deeper cap loses as often as it gains.
  constexpr double DeepestCap = 0.85;
  const Figures &Whole = Kernel.Compiled;
  unsigned Cap = Kernel.Model.nextRegisterStep(Whole);
  if (!mayCap(Kernel) || Cap < DeepestCap * Whole.Registers ||
      Whole.SpillStoreBytes > 0)
    return std::nullopt;
  auto Capped = llvm::expectedToOptional(
      makeCandidate(Kernel, {{{.Settings = {.Stages = {{Cap}}}}}}));
  if (Capped)
    Capped->IsVacuous = false;
  return Capped;
}

/// Caps each stage that is a little over a step in occupancy.
static plan::Plan withLikelyCaps(const CostModel &Model,
                                 const Candidate &Plain) {
  constexpr double DeepestCap = 0.75;
  std::vector<plan::StageSettings> All = Plain.Plan.stageSettings();
  for (auto [Settings, Stage] : llvm::zip(All, Plain.Stages)) {
    Figures Hoped = Stage.Compiled;
    Hoped.Registers =
        Model.forStage(Settings.Block).nextRegisterStep(Stage.Compiled);
    if (Hoped.Registers >= DeepestCap * Stage.Compiled.Registers &&
        Stage.Compiled.SpillStoreBytes == 0 &&
        Model.clocks(Stage.Work, Hoped) <
            0.9 * Model.clocks(Stage.Work, Stage.Compiled))
      Settings.Registers = Hoped.Registers;
  }
  plan::Plan Capped = Plain.Plan;
  Capped.setStageSettings(All);
  return Capped;
}

/// Keeps the caps that pay, stage by stage.
static void takeCaps(const Subject &Kernel, const Candidate &Capped,
                     Candidate &Plain) {
  std::vector<plan::StageSettings> All = Plain.Plan.stageSettings();
  for (auto [Settings, Stage, Cap, Lighter] :
       llvm::zip(All, Plain.Stages, Capped.Plan.stageSettings(), Capped.Stages))
    if (Kernel.Model.clocks(Stage.Work, Lighter.Compiled) <
        0.92 * Kernel.Model.clocks(Stage.Work, Stage.Compiled)) {
      Stage.Compiled = Lighter.Compiled;
      Settings = Cap;
    }
  plan::Plan Kept = Plain.Plan;
  Kept.setStageSettings(All);
  Plain = withPlan(Kernel, Plain, std::move(Kept));
}

llvm::Error tryCaps(std::vector<Trial> &Trials, const Wishes &Asked) {
  constexpr size_t MostCapped = 3;
  std::vector<Trial> Capped;
  std::vector<Candidate *> Plain;
  for (auto &[Verdict, Candidates] : Trials) {
    const Subject &Kernel = *Verdict->Kernel;
    if (!mayCap(Kernel) || !Verdict->Asked.Purposes.empty() ||
        Verdict->Asked.Followed || Asked.Tunes)
      continue;
    for (Candidate &Tried :
         llvm::MutableArrayRef(Candidates).take_front(MostCapped)) {
      // A cap is for a split that gains already; alone it is too risky
      // unmeasured.
      bool Gains = Tried.Clocks < Kernel.Model.originalClocks();
      plan::Plan Plan = withLikelyCaps(Kernel.Model, Tried);
      if ((!Gains && !Asked.Force) || Tried.Program->isUncut() ||
          Plan == Tried.Plan)
        continue;
      Capped.push_back({Verdict, {withPlan(Kernel, Tried, std::move(Plan))}});
      Plain.push_back(&Tried);
    }
  }
  if (llvm::Error Failure = compileAll(Capped, Asked.Jobs))
    return Failure;
  for (auto [Done, Tried] : llvm::zip(Capped, Plain))
    if (!Done.Candidates.empty())
      takeCaps(*Done.For->Kernel, Done.Candidates.front(), *Tried);
  return llvm::Error::success();
}

} // namespace ksplit::search

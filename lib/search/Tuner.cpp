#include "search/Tuner.h"
#include "search/Probes.h"
#include "search/StoredPlans.h"

namespace ksplit::search {

/// A smaller gain may be the GPU's clock.
constexpr double LeastSpread = 0.02;

std::vector<Entrant> Tuner::settingsFor(const Candidate &Base,
                                        size_t Stage) const {
  constexpr unsigned LeastCap = 32;
  const plan::Stage &Part = Base.Parts.Stages[Stage];
  std::vector<Entrant> All;
  auto Add = [&](unsigned Cap, unsigned Block) {
    plan::Stage &Changed =
        All.emplace_back(Entrant{Base, Stage}).Tried.Parts.Stages[Stage];
    Changed.RegisterCap = Cap;
    Changed.BlockThreads = Block;
  };
  // The steps in occupancy, down to half the registers or a little less.
  auto AddCaps = [&](unsigned Block, unsigned Count) {
    toolchain::Figures Capped = Base.Compiled[Stage];
    for (; Count > 0 && For.In->Nvcc.settings().hasRegisterCaps(); --Count) {
      Capped.Registers = For.model().forStage(Block).nextRegisterStep(Capped);
      if (Capped.Registers < LeastCap ||
          5 * Capped.Registers < 2 * Base.Compiled[Stage].Registers)
        return;
      Add(Capped.Registers, Block);
    }
  };
  AddCaps(Part.BlockThreads, 3);
  if (Part.RegisterCap)
    Add(0, Part.BlockThreads);
  // Smaller blocks make finer steps.
  constexpr unsigned SmallBlock = 128;
  unsigned Block = Part.BlockThreads ? Part.BlockThreads : For.BlockThreads;
  if (mayReshape(Base.Parts, Part)) {
    Add(Part.RegisterCap, Block == SmallBlock ? 2 * SmallBlock : SmallBlock);
    if (Block > SmallBlock)
      AddCaps(SmallBlock, 1);
  }
  return All;
}

std::vector<Entrant> Tuner::propose(unsigned Round) {
  std::vector<Entrant> All;
  if (Round == 0) {
    for (const Candidate &Each : For.Contenders)
      if (Each.Wanted == plan::Plan() && !Each.Parts.isDispatch())
        llvm::append_range(All, settingsFor(Each, 0));
      else
        All.push_back({Each});
    return All;
  }
  if (Round == 1)
    FirstBest = best(false);
  // Settings will not make up for more than this.
  constexpr double Hopeless = 0.75;
  if (!FirstBest || FirstBest->gain() < Hopeless)
    return All;
  const Candidate &Base = FirstBest->Tried;
  if (Round == 1) {
    for (size_t Stage = 0; Stage < Base.Parts.Stages.size(); ++Stage)
      llvm::append_range(All, settingsFor(Base, Stage));
    for (unsigned Count : {3, 10, 30}) {
      if (Base.Parts.Loops.empty() || Base.Parts.Loops.front().Trips)
        break;
      Candidate &Changed = All.emplace_back(Entrant{Base}).Tried;
      Changed.Wanted.Rounds = Count;
      Changed.Parts.setRounds(Count);
    }
    return All;
  }

  // The best so far has at most one change. Add each other stage's best.
  Entrant Together{best(false)->Tried};
  std::map<size_t, const Entrant *> Changes;
  for (const Entrant &Each : Entrants)
    if (Each.ChangedStage && !Each.isUncut() &&
        Each.gain() > (1 + LeastSpread / 2) * FirstBest->gain())
      if (const Entrant *&Held = Changes[*Each.ChangedStage];
          !Held || Each.gain() > Held->gain())
        Held = &Each;
  for (auto [Stage, Each] : Changes)
    Together.Tried.Parts.Stages[Stage] = Each->Tried.Parts.Stages[Stage];
  if (Changes.size() > best(false)->ChangedStage.has_value())
    All.push_back(std::move(Together));
  return All;
}

llvm::Expected<std::vector<Entrant *>> Tuner::enter(unsigned Round,
                                                    unsigned Jobs) {
  std::vector<Entrant> Proposed = propose(Round);
  std::vector<ProbeJob> Probes;
  for (const Entrant &Each : Proposed) {
    auto Code = emit::makeProbe(For.split(Each.Tried));
    if (!Code)
      return Code.takeError();
    Probes.push_back({For.In, std::move(*Code)});
  }
  if (llvm::Error Failure = runProbes(Probes, Jobs))
    return Failure;
  std::vector<Entrant *> Entered;
  for (auto [Each, Probe] : llvm::zip(Proposed, Probes))
    if (!Probe.Compiled.empty()) {
      Each.Tried.Compiled = Probe.Compiled;
      Entered.push_back(&Entrants.emplace_back(std::move(Each)));
    }
  return Entered;
}

const Entrant *Tuner::best(bool Uncut) const {
  const Entrant *Best = nullptr;
  for (const Entrant &Each : Entrants)
    if (Each.isUncut() == Uncut && Each.gain() > (Best ? Best->gain() : 0))
      Best = &Each;
  return Best;
}

const Entrant *Tuner::choice() const {
  const Entrant *Chosen = nullptr;
  // A split must also beat the setting, which is the smaller change.
  for (const Entrant *Each : {best(true), best(false)})
    if (Each && Each->gain() > (Chosen ? Chosen->gain() : 1) *
                                   (1 + std::max(Each->Spread, LeastSpread)))
      Chosen = Each;
  return Chosen;
}

unsigned Tuner::thresholdOf(const Entrant &Chosen) const {
  // The saving shrinks with the grid, and each launch's cost does not.
  constexpr double LaunchMilliseconds = 0.005;
  constexpr double Margin = 4;
  constexpr double Waves = 4;
  const plan::Measurement Found = Chosen.Measured.value_or(plan::Measurement());
  double Threads =
      static_cast<double>(Found.Threads) / For.model().target().Multiprocessors;
  double Repaid = Threads * Margin * LaunchMilliseconds *
                  Chosen.Tried.launches() /
                  (Found.OriginalMilliseconds - Found.Milliseconds);
  double Filled =
      Waves * toolchain::WarpSize * For.model().occupancy(For.Compiled).Warps;
  // The measured launch must pass, also on a larger GPU of its kind.
  constexpr double LargerGpu = 1.25;
  return static_cast<unsigned>(
      std::min(std::max(Repaid, Filled), Threads / LargerGpu));
}

} // namespace ksplit::search

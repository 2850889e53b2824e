#include "search/propose/Tuner.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>
#include <set>

namespace ksplit::search {
using plan::Layout;

/// A smaller gain may be the GPU's clock.
constexpr double LeastSpread = 0.02;

static bool isBare(const Layout &Shape) {
  return Shape.isUncut() && Shape.Rolled.empty() && Shape.Outlined.empty();
}

/// Each of its entrants takes seconds to compile.
static bool isLong(const Contender &Base) {
  constexpr unsigned LongBytes = 100 * 1024;
  unsigned Bytes = 0;
  for (const SettingsSpace &Each : Base.Stages)
    Bytes += Each.Compiled.CodeBytes;
  return Bytes > LongBytes;
}

void Tuner::add(const Contender &Base, Layout Shape) {
  // An uncut kernel has no stages to compare within one round.
  bool MayRepeat = Round == Rounds || !Shape.isUncut();
  if (llvm::none_of(Entrants, [&](const Entrant &Each) {
        return Each.Shape == Shape && (Each.Round == Round || !MayRepeat);
      }))
    Entrants.push_back({std::move(Shape), &Base, Round});
}

/// Stages are timed one by one, so each entrant tries a setting in all of them.
void Tuner::addSettings(const Contender &Base,
                        const std::optional<Score> &Plain) {
  // A shorter stage is left as it is.
  constexpr double LeastShare = 0.05;
  Layout Shape = Base.Shape;
  std::vector<std::vector<plan::StoredStage>> Settings;
  size_t Most = 0;
  for (SettingsSpace Each : Base.Stages) {
    size_t Stage = Settings.size();
    bool IsShort = Plain && Stage < Plain->StageMilliseconds.size() &&
                   Plain->StageMilliseconds[Stage] <
                       LeastShare * Plain->Total.Milliseconds;
    if (Plain) {
      Each.UserBlock = Plain->BlockThreads;
      Each.ThreadsEach = Plain->ThreadsEach;
    }
    Settings.push_back(IsShort ? std::vector<plan::StoredStage>()
                               : settingsIn(Each));
    Most = std::max(Most, Settings.back().size());
  }
  for (size_t Index = 0; Index < Most; ++Index) {
    for (auto [Stage, Own, Unset] :
         llvm::zip(Shape.Stages, Settings, Base.Shape.Stages))
      Stage = Index < Own.size() ? Own[Index] : Unset;
    add(Base, Shape);
  }
}

/// Of what belongs to no one stage.
void Tuner::addVariations(const Entrant &Split) {
  const Contender &Base = *Split.Base;
  auto Vary = [&](auto Member, const auto &Value) {
    Layout Shape = Base.Shape;
    Shape.*Member = Value;
    add(Base, std::move(Shape));
  };
  if (Base.HasOpenLoop)
    for (unsigned Count : {2, 3, 10, 30})
      Vary(&Layout::Rounds, Count);
  // Frames that stay in the L2 cache never travel to memory.
  constexpr uint64_t CachedBytes = 16 << 20;
  if (const std::optional<Score> &Found = Split.Measured;
      Found && Base.Shape.Schedule == plan::StoredSchedule::Chain &&
      Found->Total.Threads * Base.FrameBytes > 2 * CachedBytes)
    Vary(&Layout::BatchBlocks,
         CachedBytes / Base.FrameBytes / Found->BlockThreads + 1);
  if (Base.Shape.Schedule != plan::StoredSchedule::Chain &&
      Base.Shape.Schedule != plan::StoredSchedule::Queue)
    return;
  // One that changed nothing in the whole kernel will not in a stage.
  auto Matters = [](const Entrant &Of) {
    return Of.gain() > 0.9 && std::abs(Of.gain() - 1) > LeastSpread / 2;
  };
  // By index, as adding moves the end.
  for (size_t Index = 0, Count = Entrants.size(); Index < Count; ++Index) {
    const Entrant &Each = Entrants[Index];
    if (Matters(Each) && !Each.Shape.Rolled.empty())
      Vary(&Layout::Rolled, Each.Shape.Rolled);
    if (Matters(Each) && !Each.Shape.Outlined.empty())
      Vary(&Layout::Outlined, Each.Shape.Outlined);
  }
}

void Tuner::refine() {
  // Settings will not make up for more than these.
  constexpr double Hopeless = 0.8;
  constexpr double FarBehind = 0.85;
  std::vector<const Entrant *> Ranked;
  for (const Entrant &Each : Entrants)
    if (Each.gain() > Hopeless)
      Ranked.push_back(&Each);
  std::ranges::sort(Ranked, std::greater(), &Entrant::gain);
  const Entrant *Leader = best(false);
  // The best split, the best with another number of stages, and the best uncut
  // one, whose block is now known.
  std::set<size_t> StageCounts;
  bool HasUncut = false;
  for (const Entrant *Each : Ranked) {
    const Contender &Base = *Each->Base;
    if (Base.Shape.isUncut()
            ? std::exchange(HasUncut, true)
            : StageCounts.size() >= (isLong(Base) ? 1 : 2) ||
                  Each->gain() < FarBehind * Leader->gain() ||
                  Each->gain() < Hopeless * Ranked.front()->gain() ||
                  !StageCounts.insert(Base.Stages.size()).second)
      continue;
    add(Base, Each->Shape);
    addSettings(Base, Each->Measured);
    if (Each == Leader)
      addVariations(*Each);
    if (!Base.Shape.isUncut())
      Refined.push_back(&Base);
  }
}

void Tuner::combine(const Contender &Base) {
  const Entrant *Best = nullptr;
  const Entrant *BestVariation = nullptr;
  std::vector<plan::StoredStage> Stages = Base.Shape.Stages;
  std::vector<double> Fastest(Stages.size(), HUGE_VAL);
  for (const Entrant &Each : Entrants) {
    if (Each.Base != &Base || !Each.Measured || Each.Round != 2)
      continue;
    if (!Best || Each.gain() > Best->gain())
      Best = &Each;
    Layout Plain = Each.Shape;
    Plain.Stages = Base.Shape.Stages;
    if (Plain == Each.Shape &&
        (!BestVariation || Each.gain() > BestVariation->gain()))
      BestVariation = &Each;
    if (Plain != Base.Shape)
      continue;
    for (auto [Setting, Least, Own, Time] :
         llvm::zip(Stages, Fastest, Each.Shape.Stages,
                   Each.Measured->StageMilliseconds))
      if ((1 + LeastSpread / 2) * Time < Least) {
        Least = Time;
        Setting = Own;
      }
  }
  if (!Best || !BestVariation)
    return;
  for (Layout Shape : {Base.Shape, BestVariation->Shape}) {
    Shape.Stages = Stages;
    add(Base, std::move(Shape));
  }
  add(Base, Best->Shape);
}

std::vector<Entrant *> Tuner::enter() {
  size_t Earlier = Entrants.size();
  if (++Round == 1) {
    for (const Contender &Each : Contenders)
      if (isBare(Each.Shape))
        addSettings(Each, std::nullopt);
      else
        add(Each, Each.Shape);
  } else if (Round == 2) {
    refine();
  } else {
    // The best of many was lucky too, so the finalists are measured afresh.
    const Entrant *Setting = bestOf(true, false);
    if (const Entrant *Split = bestOf(false, false);
        Refined.empty() && Split && Split->gain() > 1)
      add(*Split->Base, Split->Shape);
    for (const Contender *Each : Refined)
      combine(*Each);
    if (Setting && (Setting->gain() > 1 || Entrants.size() > Earlier))
      add(*Setting->Base, Setting->Shape);
  }
  std::vector<Entrant *> Entered;
  for (Entrant &Each : llvm::drop_begin(Entrants, Earlier))
    Entered.push_back(&Each);
  return Entered;
}

const Entrant *Tuner::bestOf(bool Uncut, bool MustBeDecisive) const {
  auto Rank = [](const Entrant *Of) {
    return std::pair(Of->Round == Rounds, Of->gain());
  };
  const Entrant *Best = nullptr;
  for (const Entrant &Each : Entrants) {
    // Settings seldom cause a fault, so a split's own is taken for its cuts'.
    bool WasRejected = llvm::any_of(Entrants, [&](const Entrant &Other) {
      return Other.IsFaulty && (Each.Shape.isUncut() ? Other.Shape == Each.Shape
                                                     : Other.Base == Each.Base);
    });
    if (Each.Measured && Each.Shape.isUncut() == Uncut && !WasRejected &&
        (isDecisive(Each.Round) || !MustBeDecisive) &&
        (!Best || Rank(&Each) > Rank(Best)))
      Best = &Each;
  }
  return Best;
}

const Entrant *Tuner::choice() const {
  const Entrant *Chosen = nullptr;
  // A split must also beat the setting, which is the smaller change.
  for (const Entrant *Each : {best(true), best(false)})
    if (Each && Each->Measured &&
        Each->gain() > (Chosen ? Chosen->gain() : 1) *
                           (1 + std::max(Each->Measured->Spread, LeastSpread)))
      Chosen = Each;
  return Chosen;
}

} // namespace ksplit::search

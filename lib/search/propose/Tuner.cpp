#include "search/propose/Tuner.h"
#include "search/propose/Combinations.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>
#include <set>

namespace ksplit::search {
using plan::NamedPlan;

/// A smaller gain may be the GPU's clock.
constexpr double LeastSpread = 0.02;

static bool isBare(const NamedPlan &Plan) {
  return Plan.isUncut() && !hasEdits(Plan);
}

/// Each of its entrants takes seconds to compile.
static bool isLong(const Contender &Base) {
  constexpr unsigned LongBytes = 100 * 1024;
  unsigned Bytes = 0;
  for (const SettingsSpace &Space : Base.Stages)
    Bytes += Space.Compiled.CodeBytes;
  return Bytes > LongBytes;
}

void Tuner::add(const Contender &Base, NamedPlan Plan) {
  // An uncut kernel has no stages to compare within one round.
  bool MayRepeat = Round == Rounds || !Plan.isUncut();
  if (llvm::none_of(Entrants, [&](const Entrant &Rival) {
        return Rival.Plan == Plan && (Rival.Round == Round || !MayRepeat);
      }))
    Entrants.push_back({std::move(Plan), &Base, Round});
}

/// Stages are timed one by one, so each entrant tries a setting in all of them.
void Tuner::addSettings(const Contender &Base,
                        const std::optional<Score> &Plain) {
  // A shorter stage is left as it is.
  constexpr double LeastShare = 0.05;
  NamedPlan Plan = Base.Plan;
  std::vector<std::vector<plan::StageSettings>> Settings;
  size_t Most = 0;
  for (SettingsSpace Space : Base.Stages) {
    size_t Stage = Settings.size();
    bool IsShort = Plain && Stage < Plain->StageMilliseconds.size() &&
                   Plain->StageMilliseconds[Stage] <
                       LeastShare * Plain->Total.Milliseconds;
    if (Plain) {
      Space.UserBlock = Plain->BlockThreads;
      Space.ThreadsEach = Plain->ThreadsEach;
    }
    Settings.push_back(IsShort ? std::vector<plan::StageSettings>()
                               : settingsIn(Space));
    Most = std::max(Most, Settings.back().size());
  }
  for (size_t Index = 0; Index < Most; ++Index) {
    std::vector<plan::StageSettings> Stages = Base.Plan.stageSettings();
    for (auto [Stage, Own] : llvm::zip(Stages, Settings))
      if (Index < Own.size())
        Stage = Own[Index];
    Plan.setStageSettings(Stages);
    add(Base, Plan);
  }
}

/// Of what belongs to no one stage.
void Tuner::addVariations(const Entrant &Split) {
  const Contender &Base = *Split.Base;
  using Settings = plan::BasicSettings<plan::Names>;
  auto Vary =
      [&](llvm::function_ref<void(Settings &, const VariantSpace &)> Change) {
        NamedPlan Plan = Base.Plan;
        for (auto [Variant, Space] : llvm::zip(Plan.Variants, Base.Variants))
          Change(Variant.Settings, Space);
        if (Plan != Base.Plan)
          add(Base, std::move(Plan));
      };
  for (unsigned Count : {2, 3, 10, 30})
    Vary([&](Settings &Own, const VariantSpace &Space) {
      Own.Rounds = Space.HasOpenLoop ? Count : 0;
    });
  NamedPlan Finer = Base.Plan;
  for (plan::NamedVariant &Variant : Finer.Variants)
    for (plan::NamedCut &Cut : Variant.Cuts)
      if (!Cut.Order.Keys.empty() && !Cut.Order.IsLocal)
        Cut.Order.Bins = std::min(4 * Cut.Order.Bins, plan::Order::MostBins);
  add(Base, std::move(Finer));
  // Frames that stay in the L2 cache never travel to memory.
  constexpr uint64_t CachedBytes = 16 << 20;
  Vary([&](Settings &Own, const VariantSpace &Space) {
    if (const std::optional<Score> &Timed = Split.Measured;
        Timed && Timed->Total.Threads * Space.FrameBytes > 2 * CachedBytes)
      Own.BatchBlocks =
          CachedBytes / Space.FrameBytes / Timed->BlockThreads + 1;
  });
}

const Entrant *
Tuner::leaderOf(llvm::function_ref<bool(const NamedPlan &)> Test) const {
  const Entrant *Leader = nullptr;
  for (const Entrant &Rival : Entrants)
    if (Rival.Round == 1 && Rival.Measured && Test(Rival.Base->Plan) &&
        (!Leader || Rival.gain() > Leader->gain()))
      Leader = &Rival;
  return Leader;
}

const Entrant *Tuner::bestConstants() const {
  // They may pay only with a cap.
  constexpr double Hopeless = 0.9;
  // Each further constant is a way for another problem to miss the variant.
  constexpr double Margin = 1.05;
  auto CountOf = [](const NamedPlan &Plan) {
    return Plan.Variants.front().Assumes.Constants.size();
  };
  const Entrant *Best = leaderOf(std::mem_fn(&NamedPlan::hasConstants));
  if (!Best || Best->gain() < Hopeless)
    return nullptr;
  const Entrant *Fewer = leaderOf([&](const NamedPlan &Plan) {
    return Plan.hasConstants() && CountOf(Plan) < CountOf(Best->Plan);
  });
  return Fewer && Fewer->gain() > Margin &&
                 Best->gain() < Margin * Fewer->gain()
             ? Fewer
             : Best;
}

std::vector<NamedPlan> Tuner::combinations() const {
  std::vector<MeasuredPlan> Parts;
  if (const Entrant *Split = leaderOf([](const NamedPlan &Plan) {
        return !Plan.isUncut() && !Plan.hasConstants();
      }))
    Parts.push_back({Split->Plan, Split->gain()});
  for (const Entrant &Rival : Entrants)
    if (Rival.Plan.isUncut() && hasEdits(Rival.Plan))
      Parts.push_back({Rival.Plan, Rival.gain()});
  if (const Entrant *Constants = bestConstants())
    Parts.push_back({Constants->Plan, Constants->gain()});
  return combinationsOf(Parts);
}

void Tuner::admit(Contender Combination) {
  Combinations.push_back(std::move(Combination));
}

void Tuner::refine() {
  // Settings will not make up for more than these.
  constexpr double Hopeless = 0.8;
  constexpr double FarBehind = 0.85;
  std::vector<const Entrant *> Ranked;
  for (const Entrant &Rival : Entrants)
    if (Rival.gain() > Hopeless && !Rival.Plan.hasConstants())
      Ranked.push_back(&Rival);
  std::ranges::sort(Ranked, std::greater(), &Entrant::gain);
  const Entrant *Leader = best(false);
  const Entrant *Constants = bestConstants();
  // The best split, the best with another number of stages, and the best uncut
  // one, whose block is now known.
  std::set<size_t> StageCounts;
  bool HasUncut = false;
  for (const Entrant *Rival : Ranked) {
    const Contender &Base = *Rival->Base;
    if (Base.Plan.isUncut()
            ? std::exchange(HasUncut, true)
            : StageCounts.size() >=
                      (isLong(Base) || !Combinations.empty() ? 1 : 2) ||
                  Rival->gain() < FarBehind * Leader->gain() ||
                  Rival->gain() < Hopeless * Ranked.front()->gain() ||
                  !StageCounts.insert(Base.Stages.size()).second)
      continue;
    add(Base, Rival->Plan);
    addSettings(Base, Rival->Measured);
    if (Rival == Leader)
      addVariations(*Rival);
    if (!Base.Plan.isUncut())
      Refined.push_back(&Base);
  }
  // What gains with few registers may lose with many, so each change gets its
  // own settings.
  std::vector<const Contender *> Others;
  llvm::append_range(Others, llvm::make_pointer_range(Combinations));
  if (Constants)
    Others.push_back(Constants->Base);
  for (const Contender *Base : Others) {
    // Only the launch's shape is known yet.
    std::optional<Score> Shape =
        leaderOf([](const NamedPlan &) { return true; })->Measured;
    if (Shape)
      Shape->StageMilliseconds.clear();
    add(*Base, Base->Plan);
    addSettings(*Base, Shape);
    if (!Base->Plan.isUncut())
      Refined.push_back(Base);
  }
}

void Tuner::combine(const Contender &Base) {
  const Entrant *Best = nullptr;
  const Entrant *BestVariation = nullptr;
  std::vector<plan::StageSettings> Stages = Base.Plan.stageSettings();
  std::vector<double> Fastest(Stages.size(), HUGE_VAL);
  for (const Entrant &Rival : Entrants) {
    if (Rival.Base != &Base || !Rival.Measured || Rival.Round != 2)
      continue;
    if (!Best || Rival.gain() > Best->gain())
      Best = &Rival;
    NamedPlan Plain = Rival.Plan;
    Plain.setStageSettings(Base.Plan.stageSettings());
    if (Plain == Rival.Plan &&
        (!BestVariation || Rival.gain() > BestVariation->gain()))
      BestVariation = &Rival;
    if (Plain != Base.Plan)
      continue;
    for (auto [Setting, Least, Own, Time] :
         llvm::zip(Stages, Fastest, Rival.Plan.stageSettings(),
                   Rival.Measured->StageMilliseconds))
      if ((1 + LeastSpread / 2) * Time < Least) {
        Least = Time;
        Setting = Own;
      }
  }
  if (!Best || !BestVariation)
    return;
  for (NamedPlan Plan : {Base.Plan, BestVariation->Plan}) {
    Plan.setStageSettings(Stages);
    add(Base, std::move(Plan));
  }
  add(Base, Best->Plan);
}

std::vector<Entrant *> Tuner::enter() {
  size_t Earlier = Entrants.size();
  if (++Round == 1) {
    for (const Contender &Base : Contenders)
      if (isBare(Base.Plan))
        addSettings(Base, std::nullopt);
      else
        add(Base, Base.Plan);
  } else if (Round == 2) {
    refine();
  } else {
    // The best of many was lucky too, so the finalists are measured afresh.
    const Entrant *Setting = bestOf(true, false);
    if (const Entrant *Split = bestOf(false, false);
        Refined.empty() && Split && Split->gain() > 1)
      add(*Split->Base, Split->Plan);
    for (const Contender *Base : Refined)
      combine(*Base);
    if (Setting && (Setting->gain() > 1 || Entrants.size() > Earlier))
      add(*Setting->Base, Setting->Plan);
  }
  std::vector<Entrant *> Entered;
  for (Entrant &Rival : llvm::drop_begin(Entrants, Earlier))
    Entered.push_back(&Rival);
  return Entered;
}

const Entrant *Tuner::bestOf(bool Uncut, bool MustBeDecisive) const {
  auto Rank = [](const Entrant *Of) {
    return std::pair(Of->Round == Rounds, Of->gain());
  };
  const Entrant *Best = nullptr;
  for (const Entrant &Rival : Entrants) {
    // Settings seldom cause a fault, so a split's own is taken for its cuts'.
    bool WasRejected = llvm::any_of(Entrants, [&](const Entrant &Other) {
      return Other.IsFaulty &&
             (Rival.Plan.isUncut() ? Other.Plan == Rival.Plan
                                   : Other.Base == Rival.Base);
    });
    if (Rival.Measured && Rival.Plan.isUncut() == Uncut && !WasRejected &&
        (isDecisive(Rival.Round) || !MustBeDecisive) &&
        (!Best || Rank(&Rival) > Rank(Best)))
      Best = &Rival;
  }
  return Best;
}

const Entrant *Tuner::choice() const {
  const Entrant *Winner = nullptr;
  // A split must also beat the setting, which is the smaller change.
  for (const Entrant *Rival : {best(true), best(false)})
    if (Rival && Rival->Measured &&
        Rival->gain() >
            (Winner ? Winner->gain() : 1) *
                (1 + std::max(Rival->Measured->Spread, LeastSpread)))
      Winner = Rival;
  return Winner;
}

} // namespace ksplit::search

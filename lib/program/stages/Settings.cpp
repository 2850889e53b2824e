#include "program/stages/Settings.h"
#include "program/cuts/Safety.h"
#include "program/mappings/Mapping.h"

namespace ksplit::program {

static llvm::Error misfit(plan::Blame Key, const llvm::Twine &Part,
                          const llvm::Twine &Why) {
  return plan::blame(Key, Part, fail(Problem::Plan, Why.str()));
}

const char *whyNotReshaped(const Variant &Owner, const Stage &Asked) {
  if (Owner.IsPlainCopy)
    return "it may wait for other threads, or do what ksplit cannot see";
  if (!Owner.Guard.isTrue())
    return "it is dispatched on the device";
  if (!Owner.Moved.empty() || Owner.waitsForLoops())
    return "it has arrays in scratch, or a sliced loop of unknown length";
  if (!needsItsBlock(Asked))
    return nullptr;
  return Asked.Does.HiddenDoes &
                 (model::ReadsThreadIndex | model::ReadsBlockIndex)
             ? "it reads the thread's or the block's index in a callee, or "
               "after `::`"
             : "it uses barriers, shared memory or intrinsics that depend on "
               "where it runs";
}

bool maySpillToShared(const model::Kernel &Kernel) {
  return llvm::none_of(Kernel.Variables,
                       std::mem_fn(&model::Variable::IsExtern));
}

static llvm::Error applyToStage(const analysis::Facts &Analysis,
                                const plan::Variant &Planned, size_t Index,
                                Variant &Built, plan::Blame Key) {
  Stage &Target = Built.Stages[Index];
  plan::StageSettings &Settings = Target.Settings;
  std::string Path = "stages/" + std::to_string(Index);
  if (const char *Why = whyNotReshaped(Built, Target); Why && Settings.Block)
    return misfit(Key, Path + "/block",
                  "stage " + llvm::Twine(Index + 1) +
                      " must keep the user's block, as " + Why);
  if (Settings.SpillThreads && !maySpillToShared(Analysis.kernel()))
    return misfit(Key, Path + "/spill-to-shared",
                  "it has dynamic shared memory, so no stage can spill there");
  if (Index + 1 == Built.Stages.size())
    Target.Team = {Planned.Settings.Team.Lanes,
                   !Planned.Settings.Team.Arrays.empty(),
                   Planned.Settings.Team.ListBytes};
  Target.Mapping = chooseMapping(Built, Target);
  const Mapping &Rules = mappingOf(Target.Mapping);
  if (llvm::Error Refusal = Rules.check(Analysis.kernel(), Built, Target))
    return plan::blame(Key, Planned.Cuts.size() == 1 ? "cuts/0" : "cuts",
                       std::move(Refusal));
  if (!Settings.Block)
    Settings.Block = Rules.usualBlock(Target);
  if (Settings.SpillThreads && Settings.SpillThreads < Settings.Block)
    return misfit(Key, Path + "/spill-to-shared",
                  "stage " + llvm::Twine(Index + 1) +
                      " has a larger block than it spills for");
  // Less one, zero is the largest.
  Built.BatchBlocks =
      std::min(Built.BatchBlocks - 1, Rules.mostBatchBlocks() - 1) + 1;
  return llvm::Error::success();
}

llvm::Error applySettings(const analysis::Facts &Analysis,
                          const plan::Variant &Planned,
                          const plan::Limits &Limits, Variant &Built,
                          plan::Blame Key) {
  const auto &Settings = Planned.Settings;
  if (Settings.Rounds && Built.Loops.empty())
    return misfit(Key, "rounds", "it has 'rounds', but no cut in a loop");
  if (!Settings.Stages.empty() && Settings.Stages.size() != Built.Stages.size())
    return misfit(Key, "stages",
                  "'stages' lists " + llvm::Twine(Settings.Stages.size()) +
                      ", and these cuts give " +
                      llvm::Twine(Built.Stages.size()) +
                      "; without 'stages', `ksplit report` shows them");
  Built.BatchBlocks = Settings.BatchBlocks;
  for (auto [Index, Target] : llvm::enumerate(Built.Stages)) {
    if (Settings.Rounds && !Target.Within.empty())
      if (Loop &Outermost = Built.Loops[Target.Within.front()];
          !Outermost.Trips)
        Outermost.Rounds = Settings.Rounds;
    if (!Settings.Stages.empty())
      Target.Settings = Settings.Stages[Index];
    unsigned &Cap = Target.Settings.Registers;
    Cap = std::min(Cap - 1, Limits.Registers - 1) + 1;
    if (llvm::Error Misfit = applyToStage(Analysis, Planned, Index, Built, Key))
      return Misfit;
  }
  return llvm::Error::success();
}

} // namespace ksplit::program

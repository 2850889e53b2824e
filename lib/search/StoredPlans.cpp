#include "search/StoredPlans.h"
#include "plan/StatementNames.h"
#include "program/cuts/Safety.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace ksplit::search {
using model::StatementId;
using plan::StoredSchedule;

static StoredSchedule scheduleOf(const program::Program &Parts) {
  if (Parts.isDispatch())
    return Parts.IsDecidedOnDevice ? StoredSchedule::DeviceDispatch
                                   : StoredSchedule::Dispatch;
  return Parts.IsQueued ? StoredSchedule::Queue : StoredSchedule::Chain;
}

/// Null if it may run in another block.
static const char *whyNotReshaped(const program::Program &Parts,
                                  const program::Stage &Part) {
  if (Parts.IsDecidedOnDevice)
    return "it is dispatched on the device";
  if (!program::needsItsBlock(Part))
    return nullptr;
  return Part.Does.HiddenDoes &
                 (model::ReadsThreadIndex | model::ReadsBlockIndex)
             ? "it reads the thread's or the block's index in a callee, or "
               "after `::`"
             : "it uses barriers, shared memory or intrinsics that depend on "
               "where it runs";
}

static bool maySpillToShared(const model::Kernel &Kernel) {
  return llvm::none_of(Kernel.Variables,
                       std::mem_fn(&model::Variable::IsExtern));
}

plan::StoredPlan entryFor(const Decision &Made, const std::string &Root) {
  std::map<StatementId, std::string> Names = plan::nameStatements(*Made.Known);
  // The names hold the lines, and markers count as a part of the kernel.
  std::string Content = std::to_string(Made.kernel().Fingerprint) +
                        llvm::join(llvm::make_second_range(Names), " ");
  for (const plan::Cut &Each : Made.Marked.Cuts)
    Content += Names[Each.At];
  return {Made.kernel().DisplayName,
          relativePath(Made.kernel().Where.File, Root),
          "sm_" + Made.In->Nvcc.settings().Architecture,
          llvm::utohexstr(llvm::xxh3_64bits(Content), true)};
}

static plan::Layout layoutOf(analysis::Facts &Known, const Candidate &Chosen) {
  std::map<StatementId, std::string> Names = plan::nameStatements(Known);
  plan::Layout Stored{scheduleOf(Chosen.Parts)};
  for (const plan::Cut &Each : Chosen.Wanted.Cuts) {
    plan::StoredCut &Cut = Stored.Cuts.emplace_back();
    (Each.IsAfter ? Cut.After : Cut.Before) = Names[Each.At];
    for (StatementId Id : Each.Outputs)
      Cut.Outputs.push_back(Names[Id]);
  }
  for (StatementId Id : Chosen.Wanted.Rolled)
    Stored.Rolled.push_back(Names[Id]);
  for (StatementId Id : Chosen.Wanted.Outlined)
    Stored.Outlined.push_back(Names[Id]);
  Stored.Rounds = Chosen.Wanted.Rounds;
  for (const program::Stage &Each : Chosen.Parts.Stages)
    Stored.Stages.push_back(
        {Each.RegisterCap, Each.BlockThreads, Each.SpillThreads});
  return Stored;
}

plan::StoredPlan entryOfChoice(const Decision &Made, const std::string &Root) {
  if (Made.Splits && Made.Followed)
    return *Made.Followed;
  plan::StoredPlan Entry = entryFor(Made, Root);
  if (Made.Splits) {
    Entry.Shape = layoutOf(*Made.Known, *Made.Best);
    Entry.LeastThreads = Made.LeastThreads;
  }
  return Entry;
}

/// Cuts a statement or two apart often give the same machine code.
static bool areTwins(const Candidate &One, const Candidate &Other) {
  return One.Parts.Stages.size() > 1 && One.Compiled == Other.Compiled &&
         One.Parts.FrameBytes == Other.Parts.FrameBytes &&
         scheduleOf(One.Parts) == scheduleOf(Other.Parts);
}

std::vector<Contender> contendersOf(const Decision &Made) {
  const toolchain::Implied &Nvcc = Made.In->Nvcc.settings();
  std::vector<Contender> All;
  for (const Candidate &Each : Made.Contenders) {
    if (std::any_of(Made.Contenders.data(), &Each, [&](const Candidate &Other) {
          return areTwins(Each, Other);
        }))
      continue;
    const program::Program &Parts = Each.Parts;
    Contender &Own = All.emplace_back(layoutOf(*Made.Known, Each));
    for (auto [Part, Compiled] : llvm::zip(Parts.Stages, Each.Compiled))
      Own.Stages.push_back(
          {Made.model().target(), Compiled, Part.BlockThreads,
           Made.BlockThreads, Nvcc.hasRegisterCaps(),
           !whyNotReshaped(Parts, Part),
           Nvcc.canSpillToShared() && maySpillToShared(Made.kernel())});
    Own.PredictedGain = Made.model().originalClocks() / Each.Clocks;
    Own.FrameBytes = Parts.FrameBytes;
    Own.HasOpenLoop = !Parts.Loops.empty() && !Parts.Loops.front().Trips;
  }
  return All;
}

namespace {

class Rebuilder {
public:
  Rebuilder(const SearchSpace &In, const plan::Layout &Stored,
            const plan::KeyPlaces &Places)
      : In(In), Stored(Stored), Places(Places) {}

  llvm::Expected<Candidate> rebuild() {
    bool IsDispatch = Stored.Schedule == StoredSchedule::Dispatch ||
                      Stored.Schedule == StoredSchedule::DeviceDispatch;
    auto Rebuilt = IsDispatch ? dispatch() : cut();
    if (!Rebuilt)
      return Rebuilt;
    if (llvm::Error Misfit = applySettings(Rebuilt->Parts))
      return Misfit;
    return Rebuilt;
  }

private:
  llvm::Error misfit(const llvm::Twine &Key, const llvm::Twine &Why) const {
    return fail({Places.of(Key.str()), Problem::Plan, Why.str(), ""});
  }

  llvm::Error refused(const char *Key, llvm::Error Refusal) const {
    Diagnostic Cause = toDiagnostic(std::move(Refusal));
    if (Cause.Kind == Problem::Plan && !Stored.Outlined.empty())
      Key = "noinline";
    return misfit(Key, Cause.Where.Line
                           ? Cause.Message + " (" + describe(Cause.Where) + ")"
                           : Cause.Message);
  }

  llvm::Expected<Candidate> dispatch() {
    auto Found =
        findDispatch(In, Stored.Schedule == StoredSchedule::DeviceDispatch);
    if (!Found)
      return refused("schedule", Found.takeError());
    if (std::optional<Candidate> &Arms = *Found)
      return std::move(*Arms);
    return misfit("schedule", "it has no heavy arm for such a dispatch");
  }

  llvm::Expected<Candidate> cut() {
    std::map<std::string, StatementId> Ids;
    for (const auto &[Id, Name] : plan::nameStatements(In.Known))
      Ids[Name] = Id;
    std::optional<std::pair<std::string, std::string>> Missing;
    auto IdOf = [&](const std::string &Name, const std::string &Key) {
      if (!Ids.contains(Name) && !Missing)
        Missing = {Key, Name};
      return Ids[Name];
    };
    auto IdsOf = [&](llvm::ArrayRef<std::string> Names,
                     const std::string &Key) {
      std::set<StatementId> Found;
      for (auto [Index, Name] : llvm::enumerate(Names))
        Found.insert(IdOf(Name, Key + "/" + std::to_string(Index)));
      return Found;
    };
    plan::Plan Wanted;
    Wanted.IsQueued = Stored.Schedule == StoredSchedule::Queue;
    Wanted.Rounds = Stored.Rounds;
    for (auto [Index, Each] : llvm::enumerate(Stored.Cuts)) {
      std::string Key = "cuts/" + std::to_string(Index);
      Wanted.Cuts.push_back({IdOf(Each.Before + Each.After, Key),
                             Each.Before.empty(),
                             IdsOf(Each.Outputs, Key + "/outputs")});
    }
    Wanted.Rolled = IdsOf(Stored.Rolled, "rolled");
    Wanted.Outlined = IdsOf(Stored.Outlined, "noinline");
    if (Missing)
      return misfit(Missing->first,
                    "it has no statement '" + Missing->second + "'");
    std::set<StatementId> Loops;
    model::forEachStatement(In.Known.kernel(),
                            [&](const model::Statement &Each) {
                              if (Each.Kind == model::Shape::Loop)
                                Loops.insert(Each.Id);
                            });
    for (auto [Index, Name] : llvm::enumerate(Stored.Rolled))
      if (!Loops.contains(Ids[Name]))
        return misfit("rolled/" + llvm::Twine(Index),
                      "'rolled' takes loops, and '" + Name + "' is none");
    auto Rebuilt = makeCandidate(In, Wanted);
    if (!Rebuilt)
      return refused(Stored.Cuts.size() == 1 ? "cuts/0" : "cuts",
                     Rebuilt.takeError());
    if (Stored.Rounds && Rebuilt->Parts.Loops.empty())
      return misfit("rounds", "it has 'rounds', but no cut in a loop");
    if (Stored.BatchBlocks)
      Rebuilt->Parts.Limits.BatchBlocks = Stored.BatchBlocks;
    return Rebuilt;
  }

  llvm::Error applySettings(program::Program &Parts) const {
    if (Parts.Stages.empty() ||
        (!Stored.Stages.empty() && Stored.Stages.size() != Parts.Stages.size()))
      return misfit("stages",
                    "'stages' lists " + llvm::Twine(Stored.Stages.size()) +
                        ", and these cuts give " +
                        llvm::Twine(Parts.Stages.size()) +
                        "; without 'stages', `ksplit report` shows them");
    for (auto [Index, Settings] : llvm::enumerate(Stored.Stages)) {
      program::Stage &Part = Parts.Stages[Index];
      std::string Key = "stages/" + std::to_string(Index);
      if (const char *Why = whyNotReshaped(Parts, Part); Why && Settings.Block)
        return misfit(Key + "/block", "stage " + llvm::Twine(Index + 1) +
                                          " must keep the user's block, as " +
                                          Why);
      if (Settings.SpillThreads && !maySpillToShared(In.Known.kernel()))
        return misfit(Key + "/spill-to-shared",
                      "it has dynamic shared memory, so no stage can spill "
                      "there");
      Part.RegisterCap = Settings.Registers;
      Part.SpillThreads = Settings.SpillThreads;
      Part.BlockThreads = Settings.Block ? Settings.Block : Part.BlockThreads;
      if (Part.SpillThreads && Part.SpillThreads < Part.BlockThreads)
        return misfit(Key + "/spill-to-shared",
                      "stage " + llvm::Twine(Index + 1) +
                          " has a larger block than it spills for");
    }
    return llvm::Error::success();
  }

  const SearchSpace &In;
  const plan::Layout &Stored;
  const plan::KeyPlaces &Places;
};

} // namespace

llvm::Expected<Candidate> fromStored(const SearchSpace &In,
                                     const plan::Layout &Stored,
                                     const plan::KeyPlaces &Places) {
  return Rebuilder(In, Stored, Places).rebuild();
}

} // namespace ksplit::search

// Builds the stages, last one first: what a stage saves for later ones is then
// an ordinary statement when its own needs are worked out.
//
//   a = f(i);            stage 1: a = f(i); save a;
//   if (i < n) {
//     // ksplit: cut     stage 2: restore a; if (i < n) { out[i] = g(a); }
//     out[i] = g(a);
//   }
#include "program/stages/Stages.h"
#include "analysis/flow/Hazards.h"
#include "program/cuts/Requests.h"
#include "program/cuts/Safety.h"
#include "program/edits/Excerpts.h"
#include "program/edits/Routines.h"
#include "program/edits/StaticTables.h"
#include "program/edits/Unrolling.h"
#include "program/frame/SharedMemory.h"
#include "program/frame/SharedTables.h"
#include "program/frame/Slots.h"
#include "program/mappings/Mapping.h"
#include "program/stages/Outlining.h"
#include "program/stages/Resumption.h"
#include "program/stages/Tidying.h"
#include "program/steps/Rounds.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

namespace {

/// True if text that cannot be changed jumps to what is now a plain block.
bool jumpsFromFixedText(const Node &Next, std::set<StatementId> &Blocks) {
  if (Next.isIndivisible()) {
    bool Jumps = false;
    forEachNode(Next, [&](const Node &Part) {
      Jumps |= Part.Kind == Shape::Jump && Blocks.contains(Part.Target);
    });
    return Jumps;
  }
  return llvm::any_of(Next.Children, [&](const Node &Child) {
    bool IsNew = Child.Kind == Shape::Block && Blocks.insert(Child.Id).second;
    bool Jumps = jumpsFromFixedText(Child, Blocks);
    if (IsNew)
      Blocks.erase(Child.Id);
    return Jumps;
  });
}

class Builder {
public:
  Builder(Facts &Analysis, const Overlap &Aliases, Placement Placed,
          Schedule Order)
      : Analysis(Analysis), Kernel(Analysis.kernel()), Aliases(Aliases),
        Placed(std::move(Placed)), Turns(std::move(Order.Turns)),
        Trees(Kernel, this->Placed, Result.Fields) {
    Result.Loops = std::move(Order.Loops);
  }

  llvm::Expected<Variant> build(bool EndsInTeams) {
    // In a loop a stage also saves for earlier ones, so their needs go around.
    size_t Needs = 0;
    do {
      Needs = needs();
      Result.Stages.clear();
      Result.Checks = {};
      for (const Turn &When : llvm::reverse(Turns))
        if (llvm::Error Refusal = addStage(When))
          return Refusal;
    } while (!Result.Loops.empty() && Needs != needs());
    Stage First{{}, Trees.start(), Kernel.Body.Where};
    if (trim(First) || !Result.RecordedCuts.empty())
      Result.Stages.push_back(std::move(First));
    std::ranges::reverse(Result.Stages);
    dropUnusedFields();
    for (Stage &Part : Result.Stages)
      if (llvm::Error Refusal = finish(Part))
        return Refusal;
    Result.Expanded = Placed.Expanded;
    Result.Hoisted = Placed.Hoisted;
    forEachNode(Placed.Root, [&](const Node &Part) {
      if (Part.IsRolled)
        Result.Rolled.insert(Part.Source->Where);
    });
    if (llvm::Error Refusal = keepSharedMemory(Analysis, Result))
      return Refusal;
    if (llvm::Error Refusal =
            findSharedTables(Analysis, Aliases, EndsInTeams, Result))
      return Refusal;
    for (VariableId Id : Placed.Moved) {
      Result.Moved[Id] = Result.MovedBytes;
      Result.MovedBytes += movedBytesOf(Kernel.Variables[Id]);
    }
    Result.FrameBytes = !Result.RecordedCuts.empty();
    for (plan::MappingKind Kind : llvm::make_second_range(Result.RegroupedCuts))
      Result.FrameBytes += mappingOf(Kind).frameBytes();
    Result.Slots = assignSlots(Kernel, Result);
    for (const std::vector<unsigned> &Slot : Result.Slots)
      Result.FrameBytes += bytesOf(Result.Fields[Slot.front()]);
    for (Stage &Part : Result.Stages)
      tidy(Kernel, Part.Body);
    return std::move(Result);
  }

private:
  size_t needs() const {
    return Result.Fields.size() + Result.RecordedCuts.size() +
           Result.RegroupedCuts.size();
  }

  unsigned bytesOf(const Field &Carried) const {
    return Carried.isInFrame() ? Kernel.Places[Carried.Place].Size : 0;
  }

  bool isRequired(const Node &Code, bool WithAllCuts) const {
    if (Code.Kind == Shape::Jump || Code.IsReplayed)
      return false;
    if (Code.Part == Role::Cut)
      return WithAllCuts || Result.RecordedCuts.contains(Code.Tag) ||
             Result.RegroupedCuts.contains(Code.Tag);
    return Code.Part == Role::Carry ? !Unused.contains(Code.Tag)
                                    : Code.Own->isObservable();
  }

  Slice neededIn(const Node &Body) const {
    auto With = [&](bool AllCuts) {
      return slice(Kernel, Body, {[&](const Node &Code) {
                     return isRequired(Code, AllCuts);
                   }});
    };
    Slice Needed = With(false);
    // Those that reach any cut may have to save the block's shared memory.
    return Placed.KeepsShared && Needed.Kept.contains(&Body) ? With(true)
                                                             : Needed;
  }

  /// Drops what \p Needed does not hold. Returns whether anything went.
  bool prune(const Node &From, const Slice &Needed, Node &To) const {
    bool Shrank = false;
    for (const Node &Child : From.Children) {
      bool Stays = Needed.Kept.contains(&Child) || From.Kind != Shape::Block ||
                   Child.Kind == Shape::Label ||
                   (Child.Source && Child.Source->IsAlwaysKept);
      if (Stays && Child.isIndivisible()) {
        To.Children.push_back(Child);
        continue;
      }
      if (Stays) {
        Node Copy = withoutChildren(Child);
        Shrank |= prune(Child, Needed, Copy);
        To.Children.push_back(std::move(Copy));
        continue;
      }
      Shrank = true;
      std::vector<VariableId> Named;
      llvm::copy_if(
          declaredBy(Child), std::back_inserter(Named),
          [&](VariableId Id) { return Needed.Mentioned.contains(Id); });
      if (Named.empty())
        continue;
      To.Children.push_back(declarationOf(Kernel, Named));
      To.Children.back().Commented =
          Child.Commented ? Child.Commented : Child.Source;
    }
    To.IsRearranged |= Shrank;
    return To.IsRearranged;
  }

  /// Returns whether anything is left.
  bool trim(Stage &Built) const {
    Slice Needed = neededIn(Built.Body);
    bool HasWork = Needed.Kept.contains(&Built.Body);
    Node Pruned = withoutChildren(Built.Body);
    prune(Built.Body, Needed, Pruned);
    Built.Body = std::move(Pruned);
    return HasWork;
  }

  void forEachCarry(llvm::function_ref<void(Node &)> Visit) {
    for (Stage &Built : Result.Stages)
      forEachNode(Built.Body, [&](Node &Part) {
        if (Part.Part == Role::Carry)
          Visit(Part);
      });
  }

  /// A later pass may have found a better way over a cut than an earlier one.
  void dropUnusedFields() {
    while (true) {
      std::set<unsigned> Restored;
      forEachCarry([&](Node &Carry) {
        if (Carry.IsReplayed)
          Restored.insert(Carry.Tag);
      });
      if (Restored.size() + Unused.size() == Result.Fields.size())
        break;
      for (unsigned Tag = 0; Tag < Result.Fields.size(); ++Tag)
        if (!Restored.contains(Tag))
          Unused.insert(Tag);
      for (Stage &Part : Result.Stages)
        trim(Part);
    }
    forEachCarry([&](Node &Carry) {
      Carry.Tag -= std::distance(Unused.begin(), Unused.lower_bound(Carry.Tag));
    });
    for (unsigned Tag : llvm::reverse(Unused))
      Result.Fields.erase(Result.Fields.begin() + Tag);
  }

  llvm::Error finish(Stage &Built) const {
    std::set<StatementId> Blocks;
    bool IsSound = !jumpsFromFixedText(Built.Body, Blocks);
    forEachNode(Built.Body, [&](const Node &Part) {
      if (Part.Part == Role::Carry)
        (Part.IsReplayed ? Built.RestoredBytes : Built.SavedBytes) +=
            bytesOf(Result.Fields[Part.Tag]);
      IsSound &= !(Part.IsReplayed && Part.Own && Part.Own->isObservable());
      // Such text cannot be given another jump.
      IsSound &= !(Part.IsReplayed && Part.isIndivisible() &&
                   Part.IsRearranged && !Built.AsksFrame);
    });
    if (!IsSound)
      return fail({Built.From, Problem::Macro,
                   "the next stage needs a part of a macro's text, but cannot "
                   "run the rest",
                   "write that macro out"});
    Built.Does = summarize(Kernel, Built.Body);
    return llvm::Error::success();
  }

  Node &blockAt(const History &Past, Gap At) {
    Node *Block = &Placed.Root;
    for (unsigned Index : llvm::ArrayRef(Past.path()).take_front(At.Level))
      Block = &Block->Children[Index];
    return *Block;
  }

  /// Finds or adds the field for each carried value. Returns their numbers.
  std::set<unsigned> addCarries(const History &Past, const Crossing &How) {
    std::set<unsigned> Restored;
    std::multimap<Gap, Node, std::greater<>> Added;
    for (const Carried &Value : llvm::reverse(How.Carries)) {
      // Another stage may have asked for the same value at the same point.
      Gap At = Past.steps()[Value.After].After;
      llvm::ArrayRef<Node> Saves = llvm::ArrayRef(blockAt(Past, At).Children)
                                       .drop_front(At.Index)
                                       .take_while([](const Node &Next) {
                                         return Next.Part == Role::Carry;
                                       });
      const Node *Shared = llvm::find_if(Saves, [&](const Node &Saved) {
        return Result.Fields[Saved.Tag].Place == Value.What.Place;
      });
      Restored.insert(Shared != Saves.end() ? Shared->Tag
                                            : Result.Fields.size());
      if (Shared != Saves.end())
        continue;
      Node Save{Shape::Code, Role::Carry,
                static_cast<unsigned>(Result.Fields.size())};
      auto Does = std::make_shared<Effects>();
      if (Value.What.Constant.empty())
        Does->Reads.set(Value.What.Place);
      Save.Own = Does;
      Save.Mentions = Value.What.Bases;
      Save.Mentions.push_back(Kernel.Places[Value.What.Place].Owner);
      Added.emplace(At, std::move(Save));
      Result.Fields.push_back(Value.What);
    }
    // Deepest and last first, so that the other positions stay valid.
    for (auto &[At, Save] : Added) {
      std::vector<Node> &Block = blockAt(Past, At).Children;
      Block.insert(Block.begin() + At.Index, std::move(Save));
    }
    return Restored;
  }

  llvm::Error addStage(const Turn &When) {
    unsigned Number = When.Number;
    const Location &At = Placed.Places[Number - 1];
    History Past(Analysis, Placed, Number);
    if (llvm::Error Refusal =
            checkCut(Analysis, Aliases, Placed, Past, Result.Checks))
      return Refusal;
    Node Rest = Trees.resume({Past, When.Finishes});
    Demand Needs{neededIn(Rest)};
    Needs.KnowsItsThreads = mappingOf(When.Regrouping).findsItsThreads();
    if (Analysis.effects().Does & Approximate)
      Needs.Approximated = summarize(Kernel, Rest).ApproximateReads;
    auto How =
        chooseCrossing(Analysis, Aliases, Past, Needs, At, Result.Checks);
    if (!How)
      return How.takeError();

    // The new saves are steps too, so the replayed ones get new numbers.
    std::vector<bool> IsReplayed;
    for (auto [Index, Passed] : llvm::enumerate(Past.steps()))
      if (Passed.At->Part != Role::Carry)
        IsReplayed.push_back(How->Replayed.contains(Index));
    std::set<unsigned> Restored = addCarries(Past, *How);
    History WithSaves(Analysis, Placed, Number);
    How->Replayed.clear();
    for (size_t Old = 0;
         auto [Index, Passed] : llvm::enumerate(WithSaves.steps()))
      if (Passed.At->Part != Role::Carry && IsReplayed[Old++])
        How->Replayed.insert(Index);

    Stage Built{When,
                Trees.resume({WithSaves, When.Finishes, &*How, Restored}),
                At,
                Placed.Cuts[Number - 1].Order,
                Placed.Keys[Number - 1],
                {},
                !How->ReplaysGuards};
    for (const Step &Passed : WithSaves.steps())
      if (Passed.DeferredTo == Number)
        Built.OutputLines.push_back(Passed.At->Source->Where.Line);
    if (!trim(Built))
      return llvm::Error::success();
    Result.Stages.push_back(std::move(Built));
    if (Needs.KnowsItsThreads)
      Result.RegroupedCuts[Number] = When.Regrouping;
    else if (!How->ReplaysGuards)
      Result.RecordedCuts.insert(Number);
    return llvm::Error::success();
  }

  Facts &Analysis;
  const model::Kernel &Kernel;
  const Overlap &Aliases;
  Placement Placed;
  std::vector<Turn> Turns;
  Variant Result;
  Resumer Trees;
  /// Fields that no stage restores.
  std::set<unsigned> Unused;
};

} // namespace

/// Nothing is sliced away, as the model may have gaps.
static llvm::Expected<Variant> buildPlainCopy(Facts &Analysis,
                                              plan::Variant Planned) {
  bool OnlyCaps =
      llvm::all_of(std::exchange(Planned.Settings.Stages, {}),
                   [](const plan::StageSettings &Settings) {
                     return Settings == plan::StageSettings{Settings.Registers};
                   });
  if (!OnlyCaps || Planned != plan::Variant() || !allowsPlainCopy(Analysis))
    return fail(*Analysis.hazard());
  const Statement &Body = Analysis.kernel().Body;
  Variant Copy;
  Copy.IsPlainCopy = true;
  if (llvm::Error Refusal = exposeLambdas(Analysis, Copy.Expanded))
    return Refusal;
  Copy.Stages.push_back({{}, Analysis.flowOf(Body, Copy.Expanded), Body.Where});
  Copy.Stages.back().Does = Analysis.effects();
  return Copy;
}

/// Each lane would have the object, and only one of them its destructor.
static llvm::Error checkLivesInTeams(const Kernel &Kernel, const Stage &Last) {
  const Variable *Object = nullptr;
  forEachNode(Last.Body, [&](const Node &Part) {
    for (VariableId Id : Part.Declares)
      if (Kernel.Variables[Id].IsDestroyedExplicitly)
        Object = &Kernel.Variables[Id];
  });
  if (!Object)
    return llvm::Error::success();
  return fail({Object->Where, Problem::Team,
               "a team cannot run code with '" + Object->Name +
                   "', which has a destructor",
               "move that code into a function"});
}

llvm::Error failAsTooLong(const Kernel &Kernel) {
  return fail(
      {Kernel.Where, Problem::Limit,
       "a kernel may have at most " + std::to_string(MostStages) + " stages",
       "remove some cuts"});
}

llvm::Expected<Variant> buildStages(Facts &Analysis, const Overlap &Aliases,
                                    const plan::Variant &Planned,
                                    const plan::StatementIds &Dead,
                                    plan::Blame Key,
                                    const Concealments &Concealed) {
  if (Analysis.hazard())
    return buildPlainCopy(Analysis, Planned);
  if (llvm::Error Misfit = checkRequests(Analysis, Planned, Key))
    return Misfit;
  auto BlameCuts = [&](llvm::Error Refusal) {
    return plan::blame(Key, Planned.Cuts.size() == 1 ? "cuts/0" : "cuts",
                       std::move(Refusal));
  };
  auto Placed = placeCuts(Analysis, Planned, Dead, Concealed);
  if (!Placed)
    return BlameCuts(Placed.takeError());
  SmallEdits Edited;
  if (llvm::Error Refusal = makeStatic(Analysis, Planned.Settings.StaticTables,
                                       Placed->Root, Edited))
    return plan::blame(Key, "static", std::move(Refusal));
  if (llvm::Error Refusal =
          unroll(Analysis, Planned.Settings.Unrolled, Placed->Root, Edited))
    return plan::blame(Key, "unrolled", std::move(Refusal));
  if (llvm::Error Refusal =
          copyIn(Analysis, Planned.Settings.Copied, Placed->Root, Edited))
    return plan::blame(Key, "copied", std::move(Refusal));
  Edited.Copies = findCopies(Analysis, Placed->Root, Edited);
  auto Order = scheduleStages(Analysis, *Placed);
  if (!Order)
    return BlameCuts(Order.takeError());
  if (Order->Turns.size() >= MostStages)
    return BlameCuts(failAsTooLong(Analysis.kernel()));
  Effects Whole =
      Dead.empty() ? Effects() : summarize(Analysis.kernel(), Placed->Root);
  auto Built = Builder(Analysis, Aliases, std::move(*Placed), std::move(*Order))
                   .build(Planned.hasTeam());
  if (!Built)
    return BlameCuts(Built.takeError());
  if (Planned.hasTeam() && !Built->Stages.empty())
    if (llvm::Error Refusal =
            checkLivesInTeams(Analysis.kernel(), Built->Stages.back()))
      return plan::blame(Key, "team", std::move(Refusal));
  Built->Whole = std::move(Whole);
  Built->Edited = std::move(Edited);
  if (llvm::Error Refusal = findOutlined(Analysis, Planned.Settings.Outlined)
                                .moveInto(Built->Outlined))
    return plan::blame(Key, "noinline", std::move(Refusal));
  if (llvm::Error Refusal = checkRedeclarations(Analysis.kernel(), *Built))
    return BlameCuts(std::move(Refusal));
  return Built;
}

} // namespace ksplit::program

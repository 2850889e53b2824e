// Builds the stages, last one first: what a stage saves for later ones is then
// an ordinary statement when its own needs are worked out.
//
//   a = f(i);            stage 1: a = f(i); save a;
//   if (i < n) {
//     // ksplit: cut     stage 2: restore a; if (i < n) { out[i] = g(a); }
//     out[i] = g(a);
//   }
#include "plan/Crossing.h"
#include "plan/Safety.h"
#include "plan/Slots.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::plan {
using namespace analysis;
using namespace model;

namespace {

constexpr size_t MostStages = 64;

Node withoutChildren(const Node &Whole) {
  Node Shell{Whole.Kind,
             Whole.Part,
             Whole.Tag,
             Whole.Source,
             Whole.Id,
             Whole.Target,
             Whole.Own,
             Whole.Declares,
             Whole.Mentions,
             Whole.Expanded,
             {},
             Whole.Commented,
             Whole.Iterations,
             Whole.IsScope,
             Whole.IsRearranged,
             Whole.IsReplayed};
  return Shell;
}

Node emptyBlock() {
  Node Made;
  Made.IsScope = true;
  return Made;
}

class Builder {
public:
  Builder(Facts &Known, const Overlap &Aliases, Placement Placed, bool IsQueued)
      : Known(Known), Kernel(Known.kernel()), Aliases(Aliases),
        Placed(std::move(Placed)) {
    Result.IsQueued = IsQueued;
    for (const Cut &Each : this->Placed.Cuts)
      Deferred.insert(Each.Outputs.begin(), Each.Outputs.end());
  }

  llvm::Expected<Split> build() {
    for (unsigned Number = Placed.Cuts.size(); Number > 0; --Number)
      if (llvm::Error Refusal = addStage(Number))
        return Refusal;
    Stage First{ahead(Placed.Root), 0, Kernel.Body.Where};
    if (llvm::Error Refusal = finish(std::move(First), {}))
      return Refusal;
    std::ranges::reverse(Result.Stages);
    Result.Expanded = Placed.Expanded;
    Result.FrameBytes = Result.recordsInFrame();
    Result.Slots = assignSlots(Kernel, Result);
    for (const std::vector<unsigned> &Slot : Result.Slots)
      Result.FrameBytes += bytesOf(Result.Fields[Slot.front()]);
    return std::move(Result);
  }

private:
  unsigned bytesOf(const Field &Each) const {
    return Each.Constant.empty() ? Kernel.Places[Each.Place].Size : 0;
  }

  Node leave() const {
    Node Made{Shape::Jump};
    Made.Target = Placed.Root.Id;
    return Made;
  }

  /// Copies statements that the stage runs for the first time.
  void appendAhead(llvm::ArrayRef<Node> Statements, bool KeepsLabels,
                   Node &Block) const {
    bool IsReached =
        Block.Children.empty() || !alwaysJumps(Block.Children.back());
    for (const Node &Each : Statements) {
      IsReached |= KeepsLabels && Each.Kind == Shape::Label;
      bool IsIdle = Deferred.contains(Each.Id) ||
                    (Each.Kind == Shape::Label && !KeepsLabels) ||
                    (Each.Part == Role::Carry &&
                     !Result.Fields[Each.Tag].Constant.empty());
      if (!IsReached && !declaredBy(Each).empty() && KeepsLabels)
        Block.Children.push_back(declarationOf(Kernel, declaredBy(Each)));
      if (!IsReached || IsIdle) {
        Block.IsRearranged = true;
        continue;
      }
      Block.Children.push_back(ahead(Each));
      if (Each.Part == Role::Cut)
        Block.Children.push_back(leave());
      IsReached = !alwaysJumps(Block.Children.back());
    }
  }

  Node ahead(const Node &Source) const {
    if (!Source.IsRearranged)
      return Source;
    Node Copy = withoutChildren(Source);
    if (Source.Kind == Shape::Block)
      appendAhead(Source.Children, true, Copy);
    else
      for (const Node &Child : Source.Children)
        Copy.Children.push_back(ahead(Child));
    return Copy;
  }

  /// Copies a statement of the history. A thread that leaves the way to the
  /// cut is not this stage's; if the frame has said who is, none does.
  Node again(const Node &Source, const History &Past,
             bool ReplaysGuards) const {
    Node Copy = withoutChildren(Source);
    Copy.IsReplayed = true;
    if (Past.leavesTheWay(Source) && Source.Target != Placed.Root.Id) {
      Copy = leave();
      Copy.IsRearranged = true;
    }
    for (const Node &Child : Source.Children) {
      bool IsIdle = Child.Part == Role::Cut || Child.Part == Role::Carry ||
                    (!ReplaysGuards && Past.leavesTheWay(Child));
      if (!IsIdle)
        Copy.Children.push_back(again(Child, Past, ReplaysGuards));
      Copy.IsRearranged |= IsIdle || Copy.Children.back().IsRearranged;
    }
    return Copy;
  }

  /// True for the declaration of a type, a constant or shared memory.
  bool onlyNames(const Node &Code) const {
    return Code.Kind == Shape::Code && Code.Source &&
           (Code.Source->IsAlwaysKept || !Code.Declares.empty()) &&
           llvm::none_of(Code.Declares, [&](VariableId Id) {
             return Kernel.Variables[Id].Kind == Storage::Local;
           });
  }

  /// The stage from the statement \p Level deep on the way to its cut. With no
  /// \p How, only what follows the cut.
  Node resume(const Node &Outer, unsigned Level, const History &Past,
              const Crossing *How, const std::set<unsigned> &Restored) const {
    unsigned Next = Past.path()[Level];
    Node Copy = withoutChildren(Outer);
    Copy.IsRearranged = true;
    if (Outer.Kind != Shape::Block) {
      Node Arm = resume(Outer.Children[Next], Level + 1, Past, How, Restored);
      if (!How || !How->ReplaysGuards) {
        Arm.Id = Outer.Id;
        Arm.Commented = Outer.Source;
        return Arm;
      }
      Copy.Children = {again(Outer.Children[0], Past, true), emptyBlock(),
                       emptyBlock()};
      Copy.Children[3 - Next].Children.push_back(leave());
      Copy.Children[Next] = std::move(Arm);
      return Copy;
    }

    for (auto [Index, Each] : llvm::enumerate(Past.steps())) {
      if (!How || Each.At < Outer.Children.data() ||
          Each.At >= &Outer.Children[Next])
        continue;
      if (Each.At->Part == Role::Carry
              ? Restored.contains(Each.At->Tag)
              : How->Replayed.contains(Index) || onlyNames(*Each.At))
        Copy.Children.push_back(again(*Each.At, Past, How->ReplaysGuards));
      else if (!Each.Declares.empty())
        Copy.Children.push_back(declarationOf(Kernel, Each.Declares));
      else
        continue;
      Node &Added = Copy.Children.back();
      if (Added.Part == Role::Declaration && !Added.Commented)
        Added.Commented =
            Each.At->Commented ? Each.At->Commented : Each.At->Source;
      if (Added.Part == Role::Carry)
        Added.Own = restoreEffects(Result.Fields[Added.Tag]);
      if (Each.DeferredTo == Past.number())
        forEachNode(Added, [](Node &Part) { Part.IsReplayed = false; });
    }
    if (Level + 1 < Past.path().size())
      Copy.Children.push_back(
          resume(Outer.Children[Next], Level + 1, Past, How, Restored));
    appendAhead(llvm::ArrayRef(Outer.Children).drop_front(Next + 1), false,
                Copy);
    return Copy;
  }

  static std::shared_ptr<const Effects> restoreEffects(const Field &Restored) {
    auto Does = std::make_shared<Effects>();
    Does->Writes.set(Restored.Place);
    Does->Kills.set(Restored.Place);
    return Does;
  }

  bool isRequired(const Node &Code) const {
    if (Code.Kind == Shape::Jump || Code.IsReplayed)
      return false;
    if (Code.Part == Role::Cut)
      return Result.RecordedCuts.contains(Code.Tag);
    return Code.Part == Role::Carry || Code.Own->isObservable();
  }

  Slice trim(const Node &Body) const {
    return slice(Kernel, Body,
                 {[this](const Node &Code) { return isRequired(Code); }});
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

  llvm::Error finish(Stage Made, const Location &Cut) {
    Slice Needed = trim(Made.Body);
    bool MustClearRecords = Made.Number == 0 && !Result.RecordedCuts.empty();
    if (!Needed.Kept.contains(&Made.Body) && !MustClearRecords)
      return llvm::Error::success();
    Node Pruned = withoutChildren(Made.Body);
    prune(Made.Body, Needed, Pruned);
    Made.Body = std::move(Pruned);

    bool IsSound = true;
    forEachNode(Made.Body, [&](const Node &Each) {
      if (Each.Part == Role::Carry)
        (Each.IsReplayed ? Made.RestoredBytes : Made.SavedBytes) +=
            bytesOf(Result.Fields[Each.Tag]);
      IsSound &= !(Each.IsReplayed && Each.Own && Each.Own->isObservable());
      // Such text cannot be given another jump.
      IsSound &= !(Each.IsReplayed && Each.isIndivisible() &&
                   Each.IsRearranged && !Made.AsksFrame);
    });
    if (!IsSound)
      return fail({Cut, "macro",
                   "the next stage needs a part of a macro's text, but cannot "
                   "run the rest",
                   "write that macro out"});
    Made.Does = summarize(Kernel, Made.Body);
    Result.Stages.push_back(std::move(Made));
    return llvm::Error::success();
  }

  /// Finds or adds the field for each carried value. Returns their numbers.
  std::set<unsigned> addCarries(const History &Past, const Crossing &How) {
    std::set<unsigned> Restored;
    std::multimap<Gap, Node, std::greater<>> Added;
    for (const Carried &Each : llvm::reverse(How.Carries)) {
      // A later stage may have asked for the same value at the same point.
      std::optional<unsigned> Shared;
      for (size_t Index = Each.After + 1;
           Index < Past.steps().size() &&
           Past.steps()[Index].At->Part == Role::Carry;
           ++Index)
        if (const Step &Saved = Past.steps()[Index];
            Result.Fields[Saved.At->Tag].Place == Each.What.Place &&
            Saved.After.Level == Past.steps()[Each.After].After.Level)
          Shared = Saved.At->Tag;
      Restored.insert(Shared.value_or(Result.Fields.size()));
      if (Shared)
        continue;
      Node Save{Shape::Code, Role::Carry,
                static_cast<unsigned>(Result.Fields.size())};
      auto Does = std::make_shared<Effects>();
      if (Each.What.Constant.empty())
        Does->Reads.set(Each.What.Place);
      Save.Own = Does;
      Save.Mentions = Each.What.Bases;
      Save.Mentions.push_back(Kernel.Places[Each.What.Place].Owner);
      Added.emplace(Past.steps()[Each.After].After, std::move(Save));
      Result.Fields.push_back(Each.What);
    }
    // Deepest and last first, so that the other positions stay valid.
    for (auto &[At, Save] : Added) {
      Node *Block = &Placed.Root;
      for (unsigned Index : llvm::ArrayRef(Past.path()).take_front(At.Level))
        Block = &Block->Children[Index];
      Block->Children.insert(Block->Children.begin() + At.Index,
                             std::move(Save));
    }
    return Restored;
  }

  llvm::Error addStage(unsigned Number) {
    const Location &At = Placed.Places[Number - 1];
    History Past(Known, Placed, Number);
    if (llvm::Error Refusal =
            checkCut(Known, Aliases, Placed, Past, Result.Checks))
      return Refusal;
    Node Rest = resume(Placed.Root, 0, Past, nullptr, {});
    Demand Needs{trim(Rest)};
    Needs.KnowsItsThreads = Result.IsQueued;
    if (Known.effects().Does & Approximate)
      Needs.Approximated = summarize(Kernel, Rest).ApproximateReads;
    auto How = chooseCrossing(Known, Aliases, Past, Needs, At, Result.Checks);
    if (!How)
      return How.takeError();

    // The new saves are steps too, so the replayed ones get new numbers.
    std::vector<bool> IsReplayed;
    for (auto [Index, Each] : llvm::enumerate(Past.steps()))
      if (Each.At->Part != Role::Carry)
        IsReplayed.push_back(How->Replayed.contains(Index));
    std::set<unsigned> Restored = addCarries(Past, *How);
    History WithSaves(Known, Placed, Number);
    How->Replayed.clear();
    for (size_t Old = 0;
         auto [Index, Each] : llvm::enumerate(WithSaves.steps()))
      if (Each.At->Part != Role::Carry && IsReplayed[Old++])
        How->Replayed.insert(Index);

    Stage Made{resume(Placed.Root, 0, WithSaves, &*How, Restored),
               Number,
               At,
               {},
               !How->ReplaysGuards};
    for (const Step &Each : WithSaves.steps())
      if (Each.DeferredTo == Number)
        Made.OutputLines.push_back(Each.At->Source->Where.Line);
    size_t Before = Result.Stages.size();
    if (llvm::Error Refusal = finish(std::move(Made), At))
      return Refusal;
    if (!How->ReplaysGuards && Result.Stages.size() > Before)
      Result.RecordedCuts.insert(Number);
    return llvm::Error::success();
  }

  Facts &Known;
  const model::Kernel &Kernel;
  const Overlap &Aliases;
  Placement Placed;
  std::set<StatementId> Deferred;
  Split Result;
};

} // namespace

llvm::Expected<Split> buildSplit(Facts &Known, const Overlap &Aliases,
                                 const Plan &Wanted) {
  auto Placed = placeCuts(Known, Wanted);
  if (!Placed)
    return Placed.takeError();
  if (Placed->Cuts.size() >= MostStages)
    return fail({Known.kernel().Where, "limit",
                 "a kernel may have at most " + std::to_string(MostStages - 1) +
                     " cuts",
                 "remove some"});
  auto Parts =
      Builder(Known, Aliases, std::move(*Placed), Wanted.IsQueued).build();
  if (Parts && Wanted.IsQueued)
    if (llvm::Error Refusal = checkQueues(Known, *Parts))
      return Refusal;
  return Parts;
}

} // namespace ksplit::plan

#include "program/stages/Resumption.h"
#include "program/steps/Rounds.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

static Node emptyBlock() {
  Node Block;
  Block.IsScope = true;
  return Block;
}

static std::shared_ptr<const Effects> restoreEffects(const Field &Restored) {
  auto Does = std::make_shared<Effects>();
  Does->Writes.set(Restored.Place);
  Does->Kills.set(Restored.Place);
  return Does;
}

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
             Whole.IsReplayed,
             Whole.IsRolled,
             Whole.IsRuledOut,
             Whole.Unrolling};
  return Shell;
}

Resumer::Resumer(const model::Kernel &Kernel, const Placement &Placed,
                 const std::vector<Field> &Fields)
    : Kernel(Kernel), Placed(Placed), Fields(Fields) {
  for (const Cut &Planned : Placed.Cuts)
    Deferred.insert(Planned.Outputs.begin(), Planned.Outputs.end());
}

Node Resumer::leave() const {
  Node Jump{Shape::Jump};
  Jump.Target = Placed.Root.Id;
  return Jump;
}

/// Copies statements that the stage runs for the first time.
void Resumer::appendAhead(llvm::ArrayRef<Node> Statements, bool KeepsLabels,
                          bool PassesCuts, Node &Block) const {
  bool IsReached =
      Block.Children.empty() || !alwaysJumps(Block.Children.back());
  bool HasArms =
      KeepsLabels &&
      llvm::is_contained(llvm::map_range(Statements, std::mem_fn(&Node::Kind)),
                         Shape::Label);
  for (const Node &Part : Statements) {
    IsReached |= KeepsLabels && Part.Kind == Shape::Label;
    bool IsIdle = Deferred.contains(Part.Id) ||
                  (Part.Kind == Shape::Label && !KeepsLabels) ||
                  (Part.Part == Role::Cut && PassesCuts) ||
                  (Part.Part == Role::Carry &&
                   (PassesCuts || !Fields[Part.Tag].Constant.empty()));
    // A later arm may use what this one declares.
    if (!IsReached && !declaredBy(Part).empty() && HasArms)
      Block.Children.push_back(declarationOf(Kernel, declaredBy(Part)));
    if (!IsReached || IsIdle) {
      Block.IsRearranged = true;
      continue;
    }
    Block.Children.push_back(ahead(Part, PassesCuts));
    if (Part.Part == Role::Cut)
      Block.Children.push_back(leave());
    IsReached = !alwaysJumps(Block.Children.back());
  }
}

Node Resumer::ahead(const Node &Source, bool PassesCuts) const {
  if (!Source.IsRearranged)
    return Source;
  Node Copy = withoutChildren(Source);
  if (Source.Kind == Shape::Block)
    appendAhead(Source.Children, true, PassesCuts, Copy);
  else
    for (const Node &Child : Source.Children)
      Copy.Children.push_back(ahead(Child, PassesCuts));
  // The other iterations count as further runs of the stage. A warp stays until
  // the last of its threads has met a cut.
  constexpr double UntilAllMeetOne = 8;
  if (Source.Kind == Shape::Loop && !PassesCuts && needsRounds(Source))
    Copy.Iterations = alwaysJumps(Copy.Children[2])
                          ? 1
                          : std::min(Copy.likelyIterations(), UntilAllMeetOne);
  return Copy;
}

/// Copies a statement of the history. A thread that leaves the way to the cut
/// is not this stage's; if the frame has said who is, none does.
Node Resumer::again(const Node &Source, const History &Past,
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
bool Resumer::onlyNames(const Node &Code) const {
  return Code.Kind == Shape::Code && Code.Source &&
         (Code.Source->IsAlwaysKept || !Code.Declares.empty()) &&
         llvm::none_of(Code.Declares, [&](VariableId Id) {
           return Kernel.Variables[Id].Kind == Storage::Local;
         });
}

/// Copies the steps that are among the first \p End statements of \p Block.
void Resumer::appendReplay(const Node &Block, unsigned End,
                           const Request &Asked, Node &Copy) const {
  for (auto [Index, Passed] : llvm::enumerate(Asked.Past.steps())) {
    if (Passed.At < Block.Children.data() || Passed.At >= &Block.Children[End])
      continue;
    if (Passed.At->Part == Role::Carry
            ? Asked.Restored.contains(Passed.At->Tag)
            : Asked.How->Replayed.contains(Index) || onlyNames(*Passed.At))
      Copy.Children.push_back(
          again(*Passed.At, Asked.Past, Asked.How->ReplaysGuards));
    else if (!Passed.Declares.empty())
      Copy.Children.push_back(declarationOf(Kernel, Passed.Declares));
    else
      continue;
    Node &Added = Copy.Children.back();
    if (Added.Part == Role::Declaration && !Added.Commented)
      Added.Commented =
          Passed.At->Commented ? Passed.At->Commented : Passed.At->Source;
    if (Added.Part == Role::Carry)
      Added.Own = restoreEffects(Fields[Added.Tag]);
    if (Passed.DeferredTo == Asked.Past.number())
      forEachNode(Added, [](Node &Part) { Part.IsReplayed = false; });
  }
}

Node Resumer::resumeLoop(const Node &Loop, unsigned Level, const Request &Asked,
                         bool PassesCuts) const {
  PassesCuts |= Loop.Source == Asked.Finishes;
  // The loop's own Id stays with the loop, so the scope borrows its start's.
  Node Scope = emptyBlock();
  Scope.Id = Loop.Children[0].Id;
  Scope.Tag = static_cast<unsigned>(Dissolved::Loop);
  Scope.IsRearranged = true;
  Scope.Children.push_back(declarationOf(Kernel, Loop.Children[0].Declares));

  Node Rest = resume(Loop.Children[2], Level + 1, Asked, PassesCuts);
  Rest.Tag = static_cast<unsigned>(Dissolved::Iteration);
  Rest.Children.insert(Rest.Children.begin(),
                       declarationOf(Kernel, Loop.Children[1].Declares));
  forEachNode(Rest, [&](Node &Jump) {
    if (Jump.Kind != Shape::Jump || Jump.Target != Loop.Id)
      return;
    Jump.Target = Jump.continues() ? Rest.Id : Scope.Id;
    Jump.Commented = std::exchange(Jump.Source, nullptr);
  });
  Scope.Children.push_back(std::move(Rest));
  if (alwaysJumps(Scope.Children.back()))
    return Scope;
  Node &Others = Scope.Children.emplace_back(ahead(Loop, PassesCuts));
  Others.Part = Role::Continuation;
  Others.Children[0] = Others.Children[3];
  return Scope;
}

/// The stage from the statement \p Level deep on the way to its cut.
Node Resumer::resume(const Node &Outer, unsigned Level, const Request &Asked,
                     bool PassesCuts) const {
  if (Outer.Kind == Shape::Loop)
    return resumeLoop(Outer, Level, Asked, PassesCuts);
  unsigned Next = Asked.Past.path()[Level];
  Node Copy = withoutChildren(Outer);
  Copy.IsRearranged = true;
  if (Outer.Kind != Shape::Block) {
    Node Arm = resume(Outer.Children[Next], Level + 1, Asked, PassesCuts);
    if (!Asked.How || !Asked.How->ReplaysGuards) {
      Arm.IsScope &= Outer.Part != Role::Countdown;
      Arm.Id = Outer.Id;
      Arm.Commented = Outer.Source;
      return Arm;
    }
    Copy.Children = {again(Outer.Children[0], Asked.Past, true), emptyBlock(),
                     emptyBlock()};
    Copy.Children[3 - Next].Children.push_back(leave());
    Copy.Children[Next] = std::move(Arm);
    return Copy;
  }

  if (Asked.How)
    appendReplay(Outer, Next, Asked, Copy);
  if (Level + 1 < Asked.Past.path().size())
    Copy.Children.push_back(
        resume(Outer.Children[Next], Level + 1, Asked, PassesCuts));
  appendAhead(llvm::ArrayRef(Outer.Children).drop_front(Next + 1), false,
              PassesCuts, Copy);
  return Copy;
}

} // namespace ksplit::program

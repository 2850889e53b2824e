#include "program/cuts/Placement.h"
#include "analysis/flow/Slice.h"
#include "program/cuts/Keys.h"
#include "program/cuts/Lifetimes.h"
#include "program/cuts/Reconvergence.h"
#include "program/frame/History.h"
#include "program/frame/SharedMemory.h"
#include "program/stages/ConstantBarriers.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

namespace {

/// The statements around a cut, outermost first, each with the call that leads
/// on from it, if one does.
using Enclosure = std::vector<std::pair<const Statement *, CallId>>;

bool findStatement(Facts &Analysis, const Statement &From, StatementId Sought,
                   Enclosure &Around) {
  Around.emplace_back(&From, None);
  if (From.Id == Sought)
    return true;
  for (const Statement &Child : From.Children)
    if (findStatement(Analysis, Child, Sought, Around))
      return true;
  if (From.Kind == Shape::Code)
    for (CallId Id : Analysis.effectsOf(From).Calls) {
      Around.back().second = Id;
      if (findStatement(Analysis, Analysis.kernel().Calls[Id].Body, Sought,
                        Around))
        return true;
    }
  Around.pop_back();
  return false;
}

/// True if what an expression does before a call could tell that the call ran
/// first. nvcc evaluates operands and arguments from left to right.
bool dependsOnOrder(Facts &Analysis, const Statement &Code, CallId Id,
                    const CallSet &Expanded) {
  const Effects &Moved = Analysis.effectsOf(Id);
  Effects Rest = Analysis.effectsBefore(Code, Id, Expanded);

  if (Moved.Writes.intersects(Rest.Reads) ||
      Moved.Writes.intersects(Rest.Writes) ||
      Moved.Reads.intersects(Rest.Writes) ||
      ((Moved.Does & Observable) != 0 && (Rest.Does & Observable) != 0) ||
      ((Moved.Does & Synchronizing) != 0 && !Rest.Accesses.empty()) ||
      ((Rest.Does & Synchronizing) != 0 && !Moved.Accesses.empty()))
    return true;
  Overlap Aliases(Analysis);
  for (auto [First, FirstTimes] : Moved.Accesses)
    for (auto [Second, SecondTimes] : Rest.Accesses) {
      LaunchChecks Checks;
      if ((First->Writes || Second->Writes) &&
          !(Aliases.separate(*First, *Second, false, &Checks) &&
            Checks.empty()))
        return true;
    }
  return false;
}

/// Expands a call, and the earlier ones of its statement if they must stay
/// first.
bool expandInOrder(Facts &Analysis, const Statement &Code, CallId Id,
                   CallSet &Expanded) {
  if (dependsOnOrder(Analysis, Code, Id, Expanded)) {
    for (CallId Earlier : Analysis.effectsBefore(Code, Id, Expanded).Calls)
      if (!Analysis.kernel().Calls[Earlier].Obstacle &&
          !outlivesTemporary(Analysis, Earlier) &&
          !expandInOrder(Analysis, Code, Earlier, Expanded))
        return false;
    if (dependsOnOrder(Analysis, Code, Id, Expanded))
      return false;
  }
  Expanded.insert(Id);
  return true;
}

Diagnostic insideIndivisible(const Statement &Whole, Bond Holding,
                             const Location &At, bool IsCut) {
  std::string Message = std::string(IsCut ? "the cut" : "this") +
                        " is within " + describe(Holding);
  Problem Kind = Holding == Bond::Macro ? Problem::Macro : Problem::Unsupported;
  if (!IsCut)
    return {At, Kind, Message, ""};
  std::string Line = std::to_string(Whole.Where.Line);
  if (Holding == Bond::Goto)
    return {At, Problem::Goto, Message,
            "cut before line " + Line + " or after the label"};
  if (Holding == Bond::Destructor)
    return {At, Problem::Destructor, Message + ", which would run too early",
            "end the scope of the object on line " + Line + " before the cut"};
  return {At, Kind, Message, "cut before or after line " + Line};
}

llvm::Error checkEnclosure(Facts &Analysis, const Enclosure &Around, bool IsCut,
                           CallSet &Expanded) {
  const Location &At = Around.back().first->Where;
  for (auto [Outer, Id] : llvm::drop_end(Around)) {
    if (IsCut && Outer->Kind == Shape::Loop && !Outer->Resumed)
      return fail({At, Problem::Loop,
                   "the loop at " + describe(Outer->Where) +
                       " cannot go on from the middle, as it declares a "
                       "variable in its condition, comes from a macro, or is "
                       "over a braced list or a class with no member 'begin'",
                   "write it as a plain for or while loop"});
    if (Outer->Indivisible)
      return fail(insideIndivisible(*Outer, *Outer->Indivisible, At, IsCut));
    if (Id == None)
      continue;
    const Call &Entered = Analysis.kernel().Calls[Id];
    if (std::optional<Diagnostic> Obstacle = Entered.Obstacle) {
      if (Obstacle->Where.File.empty())
        Obstacle->Where = At;
      return fail(*Obstacle);
    }
    if (outlivesTemporary(Analysis, Id))
      return fail({Outer->Where, Problem::Callee,
                   "'" + Entered.Callee +
                       "' cannot be expanded here: an argument or its result "
                       "may refer to a temporary, which would end too soon",
                   "keep each temporary in a variable"});
    if (!expandInOrder(Analysis, *Outer, Id, Expanded))
      return fail({Outer->Where, Problem::Callee,
                   "'" + Entered.Callee +
                       "' cannot be expanded here: it and "
                       "the rest of the expression affect each other",
                   "give the call a statement of its own"});
  }
  return llvm::Error::success();
}

Node cutNode(const Cut &Planned, unsigned Tag) {
  Node Suspension{Shape::Code, Role::Cut, Tag};
  Suspension.Own = std::make_shared<Effects>();
  if (Planned.Every == 0)
    return Suspension;
  Node Test{Shape::Code, Role::Countdown, Planned.Every};
  Test.Own = Suspension.Own;
  Node Arm;
  Arm.IsScope = Arm.IsRearranged = true;
  Node Guarded{Shape::If, Role::Countdown};
  Guarded.IsRearranged = true;
  Guarded.Children = {Test, Arm, Arm};
  Guarded.Children[1].Children.push_back(std::move(Suspension));
  return Guarded;
}

void readKeys(const Kernel &Kernel, llvm::ArrayRef<PlaceId> Keys,
              Node &Suspension) {
  auto Does = std::make_shared<Effects>();
  for (PlaceId Key : Keys) {
    Does->Reads.set(Key);
    Suspension.Mentions.push_back(Kernel.Places[Key].Owner);
  }
  Suspension.Own = Does;
}

/// Marks the way to the statements whose text changes, and rolls the loops.
bool markChanged(const std::set<StatementId> &Changed, Node &Tree) {
  for (Node &Child : Tree.Children)
    Tree.IsRearranged |= markChanged(Changed, Child);
  if (Tree.Kind == Shape::Loop && Changed.contains(Tree.Id)) {
    // Nothing of the next iteration starts before this one's loads are back.
    constexpr Work Turn{3, 0, 40};
    auto Step = std::make_shared<Effects>(*Tree.Children[3].Own);
    Step->Cost.add(Turn);
    forEachNode(Tree, [&](const Node &Part) {
      if (Part.Own && llvm::any_of(Part.Own->Accesses, [](const auto &Touch) {
            return Touch.first->Reads && !Touch.first->IsShared;
          }))
        Step->Cost.DependentLoads = 1;
    });
    Tree.Children[3].Own = Step;
    Tree.IsRolled = true;
  }
  return Tree.IsRearranged || Changed.contains(Tree.Id);
}

/// Steps back over the expanded calls that belong to a statement.
size_t startOfStatement(const Node &Block, size_t Index) {
  while (Index > 0 && (Block.Children[Index - 1].Part == Role::Declaration ||
                       Block.Children[Index - 1].Part == Role::Expansion))
    --Index;
  return Index;
}

bool insertCut(Node &Tree, const Cut &Planned, unsigned Tag) {
  for (size_t Index = 0; Index < Tree.Children.size(); ++Index) {
    if (Tree.Kind == Shape::Block && Tree.Children[Index].Id == Planned.At) {
      auto IsPassed = [&](const Node &Part) {
        return Part.Kind == Shape::Label || Part.Part == Role::Cut;
      };
      Index = Planned.IsAfter ? Index + 1 : startOfStatement(Tree, Index);
      while (Index < Tree.Children.size() && IsPassed(Tree.Children[Index]) &&
             (!Planned.IsAfter || Tree.Children[Index].Part == Role::Cut))
        ++Index;
      Tree.Children.insert(Tree.Children.begin() +
                               static_cast<ptrdiff_t>(Index),
                           cutNode(Planned, Tag));
      return Tree.IsRearranged = true;
    }
    if (insertCut(Tree.Children[Index], Planned, Tag))
      return Tree.IsRearranged = true;
  }
  return false;
}

bool findPath(const Node &From, unsigned Tag, std::vector<unsigned> &Path) {
  if (From.Part == Role::Cut)
    return From.Tag == Tag;
  for (auto [Index, Child] : llvm::enumerate(From.Children)) {
    Path.push_back(Index);
    if (findPath(Child, Tag, Path))
      return true;
    Path.pop_back();
  }
  return false;
}

std::optional<Cut> firstFrom(const Statement &Block, const Location &Where) {
  for (const Statement &Child : Block.Children) {
    // A callee's parameters stand at its call, outside its own lines.
    if (Child.IsParameter)
      continue;
    if (Block.Kind == Shape::Block && Child.Where >= Where)
      return Cut{Child.Id};
    if (std::optional<Cut> Inner = firstFrom(Child, Where))
      return Inner;
    // All that a macro writes stands at its first line.
    if (Child.Indivisible == Bond::Macro && Child.LastLine >= Where.Line)
      return Cut{Child.Children.front().Id};
    // At the end of a loop's body or of an arm, it stays in there.
    if (Block.Kind != Shape::Block && !Child.Children.empty() &&
        Child.LastLine > Where.Line)
      return Cut{Child.Children.back().Id, /*IsAfter=*/true};
  }
  return std::nullopt;
}

} // namespace

void dissolveGroups(Node &Block) {
  std::vector<Node> Flat;
  for (Node &Child : Block.Children) {
    if (Child.Kind != Shape::Block || Child.IsScope || Child.isIndivisible() ||
        Child.Children.empty()) {
      Flat.push_back(std::move(Child));
      continue;
    }
    Child.Children.front().Commented = Child.Source;
    llvm::append_range(Child.Children.front().Mentions, Child.Mentions);
    std::ranges::move(Child.Children, std::back_inserter(Flat));
  }
  Block.Children = std::move(Flat);
}

bool leaveOut(const Kernel &Kernel, const std::set<StatementId> &Dead,
              Node &Tree) {
  for (Node &Child : Tree.Children) {
    if (!Dead.contains(Child.Id) || Child.Kind == Shape::Jump ||
        (Child.Kind == Shape::Code && Child.Own->Accesses.empty() &&
         Child.Own->Reads.empty() && Child.Own->Calls.empty())) {
      Tree.IsRearranged |= leaveOut(Kernel, Dead, Child);
      continue;
    }
    // A later arm may use what a switch arm declares.
    if (Tree.Kind == Shape::Block)
      Child = declarationOf(Kernel, declaredBy(Child));
    else
      Child.Children.clear();
    Child.IsRearranged = Tree.IsRearranged = true;
  }
  return Tree.IsRearranged;
}

std::vector<unsigned> pathToCut(const Node &Root, unsigned Number) {
  std::vector<unsigned> Path;
  findPath(Root, Number, Path);
  return Path;
}

std::vector<Cut> cutsAt(const Kernel &Kernel, const Location &Where) {
  std::vector<Cut> Cuts;
  auto Search = [&](const Statement &Body) {
    if (Body.Where.File != Where.File || Where.Line < Body.Where.Line ||
        Where.Line > Body.LastLine)
      return;
    if (std::optional<Cut> Next = firstFrom(Body, Where))
      Cuts.push_back(*Next);
  };
  Search(Kernel.Body);
  for (const Call &Site : Kernel.Calls)
    if (!Site.IsConditional)
      Search(Site.Body);
  return Cuts;
}

llvm::Error expose(Facts &Analysis, StatementId Id, bool AddsInitializer,
                   CallSet &Expanded) {
  Enclosure Around;
  if (!findStatement(Analysis, Analysis.kernel().Body, Id, Around))
    return llvm::Error::success();
  const Statement &Own = *Around.back().first;
  llvm::ArrayRef<Statement> Beside;
  for (const Statement *Outer : llvm::make_first_range(llvm::drop_end(Around)))
    if (Outer->Kind == Shape::Block && Outer->IsScope)
      Beside = Outer->Children;
  if (AddsInitializer && llvm::any_of(Beside, [&](const Statement &Child) {
        return Child.Kind == Shape::Label && Child.Id > Id;
      }))
    return fail(
        {Own.Where, Problem::Unsupported,
         "a later case jumps past this declaration",
         "declare it before the switch, or put braces around its case"});
  return checkEnclosure(Analysis, Around, false, Expanded);
}

llvm::Error exposeLambdas(Facts &Analysis, CallSet &Expanded) {
  for (const Call &Site : Analysis.kernel().Calls)
    if (Site.IsAlwaysExpanded)
      if (llvm::Error Refusal = expose(Analysis, Site.Body.Id, false, Expanded))
        return Refusal;
  return llvm::Error::success();
}

static llvm::Expected<Placement> place(Facts &Analysis,
                                       const plan::Variant &Planned,
                                       const plan::StatementIds &Dead,
                                       Placement Result) {
  std::set<StatementId> Relocated;
  for (const std::set<VariableId> *Some : {&Result.Hoisted, &Result.Moved})
    Relocated.merge(declarationsOf(Analysis.kernel(), *Some));
  Relocated.insert(Planned.Settings.Team.Arrays.begin(),
                   Planned.Settings.Team.Arrays.end());
  std::set<StatementId> Changed = Relocated;
  Changed.insert(Planned.Settings.Rolled.begin(),
                 Planned.Settings.Rolled.end());
  Changed.insert(Planned.Settings.Outlined.begin(),
                 Planned.Settings.Outlined.end());
  std::vector<Cut> Cuts = Planned.Cuts;
  std::vector<Location> Places;
  auto Admit = [&](const Cut &Planned) -> llvm::Error {
    Enclosure Around;
    if (!findStatement(Analysis, Analysis.kernel().Body, Planned.At, Around))
      return fail({Analysis.kernel().Where, Problem::Cut,
                   "the cut is in code that never runs", ""});
    Places.push_back(Around.back().first->Where);
    for (const Statement *Outer : llvm::make_first_range(Around))
      if (Dead.contains(Outer->Id))
        return fail({Places.back(), Problem::Cut,
                     "the cut is in an arm that its variant leaves out", ""});
    return checkEnclosure(Analysis, Around, true, Result.Expanded);
  };
  if (llvm::Error Refusal = exposeLambdas(Analysis, Result.Expanded))
    return Refusal;
  for (const Cut &Planned : Cuts)
    if (llvm::Error Refusal = Admit(Planned))
      return Refusal;

  for (StatementId Id :
       llvm::concat<const StatementId>(Dead, Changed, Planned.Settings.Unrolled,
                                       Planned.Settings.Team.Loops))
    if (llvm::Error Refusal =
            expose(Analysis, Id, Relocated.contains(Id), Result.Expanded))
      return Refusal;

  for (StatementId Loop : llvm::make_first_range(Result.Concealed))
    if (llvm::Error Refusal = expose(Analysis, Loop, false, Result.Expanded))
      return Refusal;

  Result.Root = Analysis.flowOf(Analysis.kernel().Body, Result.Expanded);
  markChanged(Changed, Result.Root);
  leaveOut(Analysis.kernel(), Dead, Result.Root);
  concealAfterLoops(Analysis.kernel(), Result.Concealed, Result.Root);
  for (auto [Index, Planned] : llvm::enumerate(Cuts))
    if (!insertCut(Result.Root, Planned, Index))
      return fail({Places[Index], Problem::Cut, "the cut is inside a statement",
                   "move it before the statement"});
  for (size_t Index = 0; Index < Cuts.size();) {
    auto Meeting =
        findMeetingPoint(Result.Root, Index, Result.KeepsShared, Places[Index]);
    if (!Meeting)
      return Meeting.takeError();
    if (*Meeting == None) {
      ++Index;
      continue;
    }
    if (llvm::any_of(Cuts, [&](Cut Other) {
          Other.Regrouping = plan::NoRegrouping;
          Other.Order = {};
          return Other == Cut{*Meeting};
        }))
      return fail({Places[Index], Problem::Collective,
                   "the threads that this cut parts cannot meet again before "
                   "their next barrier",
                   "cut before or after the loop around it"});
    Cuts.push_back({*Meeting});
    if (llvm::Error Refusal = Admit(Cuts.back()))
      return Refusal;
    insertCut(Result.Root, Cuts.back(), Cuts.size() - 1);
  }
  if (llvm::Error Refusal = concealConstants(Analysis, Dead, Result.Root))
    return Refusal;

  std::vector<std::vector<PlaceId>> Keys(Cuts.size());
  for (auto [Planned, Where, Own] : llvm::zip_equal(Cuts, Places, Keys))
    if (llvm::Error Refusal =
            keysOf(Analysis.kernel(), Planned, Where).moveInto(Own))
      return Refusal;
  forEachNode(Result.Root, [&](Node &Part) {
    if (Part.Kind == Shape::Block && Part.IsRearranged)
      dissolveGroups(Part);
    if (Part.Part != Role::Cut)
      return;
    Result.Cuts.push_back(Cuts[Part.Tag]);
    Result.Places.push_back(Places[Part.Tag]);
    Result.Keys.push_back(Keys[Part.Tag]);
    readKeys(Analysis.kernel(), Keys[Part.Tag], Part);
    Part.Tag = Result.Cuts.size();
  });
  return Result;
}

llvm::Expected<Placement> placeCuts(Facts &Analysis,
                                    const plan::Variant &Planned,
                                    const plan::StatementIds &Dead,
                                    const Concealments &Concealed) {
  Placement Needs{.Concealed = Concealed};
  if (!Planned.Settings.Moved.empty())
    forEachStatement(Analysis.kernel(), [&](const Statement &Next) {
      if (Planned.Settings.Moved.contains(Next.Id))
        Needs.Moved.insert(Next.Declares.front());
    });
  // Each further cut or expanded call may have more shared memory to mind.
  while (true) {
    llvm::Expected<Placement> Placed = place(Analysis, Planned, Dead, Needs);
    if (!Placed)
      return Placed;
    llvm::Expected<bool> Grew = findSharedNeeds(Analysis, *Placed, Needs);
    if (!Grew)
      return Grew.takeError();
    if (!*Grew)
      return Placed;
  }
}

} // namespace ksplit::program

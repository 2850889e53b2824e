#include "program/frame/History.h"
#include "analysis/flow/Slice.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

std::vector<VariableId> declaredBy(const Node &Statement) {
  std::vector<VariableId> All = Statement.Declares;
  if (Statement.Kind == Shape::Block && !Statement.IsScope)
    for (const Node &Child : Statement.Children)
      llvm::append_range(All, declaredBy(Child));
  return All;
}

History::History(const Facts &Analysis, const Placement &Placed,
                 unsigned Number)
    : Kernel(Analysis.kernel()), Placed(Placed), Number(Number),
      Path(pathToCut(Placed.Root, Number)) {
  const Node *Outer = &Placed.Root;
  for (unsigned Index : Path) {
    Around.insert(Outer->Id);
    Outer = &Outer->Children[Index];
  }
  Outer = &Placed.Root;
  const Node *Selector = nullptr;
  for (unsigned Level = 0; Level < Path.size(); ++Level) {
    if (Outer->Kind == Shape::If) {
      add(Step::Sort::Guard, Outer->Children[0], {Level + 1, 0});
    } else if (Outer->Kind == Shape::Switch) {
      Selector = &Outer->Children[0];
      NeedsRecord = true;
    } else if (Outer->Kind == Shape::Loop) {
      LastLoop = Steps.size();
      add(Step::Sort::Iterations, *Outer, {Level + 1, 0});
      NeedsRecord = true;
    } else {
      unsigned First = 0;
      for (unsigned Index = 0; Selector && Index < Path[Level]; ++Index)
        if (Outer->Children[Index].Kind == Shape::Label)
          First = Index + 1;
      if (Selector)
        add(Step::Sort::Selection, *std::exchange(Selector, nullptr),
            {Level, First});
      // No thread falls through an arm that ends in a jump.
      unsigned Reached = First;
      while (Reached > 0 && !alwaysJumps(Outer->Children[Reached - 1]))
        --Reached;
      for (unsigned Index = 0; Index < Path[Level]; ++Index)
        add(Index < Reached ? Step::Sort::Skipped
            : Index < First ? Step::Sort::Selection
                            : Step::Sort::Statement,
            Outer->Children[Index], {Level, std::max(Index + 1, First)});
    }
    Outer = &Outer->Children[Path[Level]];
  }
  summarizeOffTheWay();
}

void History::summarizeOffTheWay() {
  std::set<StatementId> Left;
  for (const Step &Passed : Steps)
    forEachNode(*Passed.At, [&](const Node &Jump) {
      if (leavesTheWay(Jump))
        Left.insert(Jump.Target);
    });
  // The statements that follow the one around the cut, at the levels so far.
  std::vector<const Node *> Following;
  const Node *Outer = &Placed.Root;
  for (unsigned Next : Path) {
    if (Outer->Kind == Shape::If)
      Following.push_back(&Outer->Children[3 - Next]);
    if (Outer->Kind != Shape::Block || Left.contains(Outer->Id))
      for (const Node *Part : std::exchange(Following, {}))
        forEachRun(*Part, 1, [&](const Node &Code, double) {
          llvm::append_range(OffTheWay.Accesses, Code.Own->Accesses);
          OffTheWay.Does |= Code.Own->Does;
        });
    if (Outer->Kind == Shape::Block)
      for (const Node &Part : llvm::drop_begin(Outer->Children, Next + 1))
        Following.push_back(&Part);
    Outer = &Outer->Children[Next];
  }
}

/// At the top of the body, the header's variables exist and the body's do not.
void History::narrowToHead(Step &Iterations) const {
  const std::vector<Node> &Parts = Iterations.At->Children;
  Iterations.Does.Kills.clear();
  Iterations.Does.Constants.clear();
  Iterations.Declares = Parts[0].Declares;
  llvm::append_range(Iterations.Declares, Parts[1].Declares);
  forEachNode(Parts[2], [&](const Node &Part) {
    for (VariableId Id : Part.Declares)
      for (PlaceId Own = Kernel.Variables[Id].FirstPlace;
           Own < Kernel.Variables[Id].EndPlace; ++Own)
        Iterations.Does.Writes.reset(Own);
  });
}

void History::add(Step::Sort Kind, const Node &At, Gap After) {
  Step Added{Kind, &At,
             Kind == Step::Sort::Skipped ? Effects() : summarize(Kernel, At),
             declaredBy(At), After};
  Added.Diverts = Kind != Step::Sort::Statement;
  if (Kind == Step::Sort::Selection) {
    Added.Does.Kills.clear();
    Added.Does.Constants.clear();
    // A declaration that a label jumps over gives no value.
    if (!Added.Declares.empty())
      Added.Does.Writes.clear();
  }
  if (Kind == Step::Sort::Iterations)
    narrowToHead(Added);
  forEachNode(At, [&](const Node &Part) {
    Added.Diverts |= leavesTheWay(Part);
    Added.HoldsCut |= Part.Part == Role::Cut;
  });
  for (auto [Index, Planned] : llvm::enumerate(Placed.Cuts))
    if (Planned.Outputs.contains(At.Id))
      Added.DeferredTo = Index + 1;
  for (PlaceId Id : Added.Does.Writes)
    Writers[Id].push_back(Steps.size());
  for (VariableId Id : Added.Declares) {
    Declarers[Id] = Steps.size();
    DeclarersOfName[Kernel.Variables[Id].Name].push_back(Steps.size());
  }
  Steps.push_back(std::move(Added));
}

bool History::leavesTheWay(const Node &Jump) const {
  return Jump.Kind == Shape::Jump && Around.contains(Jump.Target);
}

std::optional<size_t> History::writerOf(PlaceId Place, size_t Before) const {
  auto Entry = Writers.find(Place);
  if (Entry == Writers.end() || Entry->second.front() >= Before)
    return std::nullopt;
  return *std::prev(llvm::lower_bound(Entry->second, Before));
}

std::optional<size_t> History::declarerOf(VariableId Variable) const {
  auto Entry = Declarers.find(Variable);
  return Entry == Declarers.end() ? std::nullopt : std::optional(Entry->second);
}

bool History::isInScopeAfter(VariableId Id, size_t Index) const {
  const Variable &Named = Kernel.Variables[Id];
  return Named.Kind == Storage::Parameter || !Named.IsScoped ||
         declarerOf(Id).value_or(Index + 1) <= Index;
}

bool History::isHiddenAfter(VariableId Id, size_t Index) const {
  std::optional<size_t> Own = declarerOf(Id);
  auto Entry = DeclarersOfName.find(Kernel.Variables[Id].Name);
  if (Entry == DeclarersOfName.end())
    return false;
  const size_t *Later = llvm::lower_bound(Entry->second, Own ? *Own + 1 : 0);
  return Later != Entry->second.end() && *Later <= Index;
}

} // namespace ksplit::program

#include "program/teams/Fission.h"
#include "analysis/flow/Facts.h"

#include "program/stages/Resumption.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;
using Sort = TeamStep::Sort;

namespace {

class Divider {
public:
  std::vector<unsigned> Handovers;
  std::vector<unsigned> Listed;

  Divider(const model::Kernel &Kernel, const Sharing &Parts, StepMaker &Maker,
          Replicator Replicate)
      : Kernel(Kernel), Parts(Parts), Maker(Maker), Replicate(Replicate) {}

  /// \p IsCertain if a lane that runs \p InOrder has run \p From ahead.
  void divide(const Node &From, Node &Ahead, Node &InOrder, bool IsCertain) {
    if (Parts.Ordered.contains(&From)) {
      Replicate(From, From, InOrder);
      return;
    }
    divideChildren(From.Children, Ahead, InOrder, IsCertain);
  }

private:
  void divideChildren(llvm::ArrayRef<Node> Children, Node &Ahead, Node &InOrder,
                      bool IsCertain) {
    // A test of a mark holds the rest of its block, so names stay in scope.
    Node *Rest = &InOrder;
    for (const Node &Child : Children) {
      if (Parts.runsInOrder(Child)) {
        if (!IsCertain && !isFreeDeclaration(Child)) {
          Rest = &addMark(Ahead, *Rest);
          IsCertain = true;
        }
        addOrdered(Child, Ahead, *Rest);
      } else if (holdsOrdered(Child)) {
        Ahead.Children.push_back(divideWithin(Child, *Rest, IsCertain));
      } else {
        Ahead.Children.push_back(Child);
        redeclare(Child, Ahead, *Rest);
      }
      IsCertain &= Parts.Ordered.contains(&Child) || exitsOf(Child).empty() ||
                   isBeforeEntry(Children);
    }
  }

  /// A lane that leaves these early adds no entry.
  bool isBeforeEntry(llvm::ArrayRef<Node> Children) const {
    return Entry && Children.data() == Entry->Children.data();
  }
  bool holdsOrdered(const Node &Part) const {
    return Parts.runsInOrder(Part) ||
           llvm::any_of(Part.Children,
                        [&](const Node &Child) { return holdsOrdered(Child); });
  }

  unsigned own(unsigned Handover) {
    return (Entry ? Listed : Handovers).emplace_back(Handover);
  }

  Node &addMark(Node &Ahead, Node &InOrder) {
    unsigned Mark =
        own(Maker.handover({Handover::Sort::Mark, "reached", "", 0, Indices}));
    Ahead.Children.push_back(Maker.step(Sort::Mark, Mark));
    return InOrder.Children.emplace_back(Maker.step(Sort::IfMarked, Mark));
  }

  void handOver(PlaceId Id, Sort Taking, Node &Ahead, Node &InOrder) {
    unsigned Value = own(Maker.handoverOf(Id, Indices));
    Ahead.Children.push_back(Maker.step(Sort::Save, Value, Id));
    InOrder.Children.push_back(Maker.step(Taking, Value, Id));
  }

  void redeclare(const Node &Declarer, Node &Ahead, Node &InOrder) {
    for (VariableId Id : Declarer.Declares)
      if (Parts.Initialized.contains(Id))
        handOver(Kernel.Variables[Id].FirstPlace, Sort::Initialize, Ahead,
                 InOrder);
      else if (Parts.Redeclared.contains(Id))
        InOrder.Children.push_back(declarationOf(Kernel, Id));
  }

  /// \p Made becomes a step that prints a part of \p Code.
  static Node ofStatement(Node Made, const Node &Code) {
    Made.Source = Code.Source;
    Made.Mentions = Code.Mentions;
    return Made;
  }

  Node withTerms(const Node &Code, const std::set<unsigned> &Terms,
                 Node &Ahead) {
    TeamStep Using{Sort::WithTerms};
    for (unsigned Number : Terms) {
      const std::string &Type = Code.Source->Terms[Number - 1].Type;
      bool IsWide = llvm::StringRef(Type).contains("long") || Type == "double";
      unsigned Value = own(Maker.handover(
          {Handover::Sort::Value, "term", Type, IsWide ? 8U : 4U, Indices}));
      Ahead.Children.push_back(
          ofStatement(Maker.step(Sort::SaveTerm, Value, Number), Code));
      Using.Handovers.push_back(Value);
      Using.Terms.push_back(Number);
    }
    Node Printed = ofStatement(Maker.step(std::move(Using)), Code);
    Printed.Declares = Code.Declares;
    Printed.Commented = Code.Commented ? Code.Commented : Code.Source;
    return Printed;
  }

  void addOrdered(const Node &Unit, Node &Ahead, Node &InOrder) {
    if (auto Own = Parts.Restored.find(&Unit); Own != Parts.Restored.end())
      for (PlaceId Id : Own->second)
        handOver(Id, Sort::Restore, Ahead, InOrder);
    auto Terms = Parts.Terms.find(&Unit);
    Node Printed = Terms == Parts.Terms.end()
                       ? Unit
                       : withTerms(Unit, Terms->second, Ahead);
    Replicate(Unit, Printed, InOrder);
    if (!Parts.Repeated.contains(&Unit))
      return;
    if (Terms != Parts.Terms.end()) {
      TeamStep Own = Maker.team().Steps[Printed.Tag];
      Own.Kind = Sort::WithOwnTerms;
      Printed.Tag = Maker.step(std::move(Own)).Tag;
    }
    Ahead.Children.push_back(std::move(Printed));
  }

  static Node shellOf(const Node &Part) {
    Node Shell = withoutChildren(Part);
    Shell.IsRearranged = true;
    return Shell;
  }

  /// Returns \p Outer, which holds the Entry, as it runs ahead. \p Adding is
  /// the step that ends the entry.
  Node descendToEntry(const Node &Outer, const Node &Adding, Node &InOrder) {
    Node Ahead = shellOf(Outer);
    if (&Outer == Entry) {

      auto Tail =
          llvm::find_if(llvm::reverse(Outer.Children), [&](const Node &Child) {
            return holdsOrdered(Child);
          }).base();
      divideChildren({Outer.Children.data(), std::to_address(Tail)}, Ahead,
                     InOrder.Children.empty()
                         ? InOrder
                         : InOrder.Children.emplace_back(newScope()),
                     true);
      Ahead.Children.push_back(Adding);
      Ahead.Children.insert(Ahead.Children.end(), Tail, Outer.Children.end());
      return Ahead;
    }
    for (const Node &Child : Outer.Children) {
      if (holdsOrdered(Child)) {
        Ahead.Children.push_back(descendToEntry(Child, Adding, InOrder));
        continue;
      }
      Ahead.Children.push_back(Child);
      redeclare(Child, Ahead, InOrder);
    }
    return Ahead;
  }

  Node divideListed(const Node &Outer, Node &InOrder) {
    unsigned Count = own(
        Maker.handover({Handover::Sort::Entries, "entries", "", 4, Indices}));
    llvm::SaveAndRestore Enter(Entry, Parts.Listed.at(&Outer));
    llvm::SaveAndRestore Flatten(Indices, {});
    auto Earlier = static_cast<ptrdiff_t>(Listed.size());
    Node Adding = Maker.step(Sort::AddEntry, Count);
    Node Taking = Maker.step(Sort::ForEachEntry, Count);
    Node Ahead = descendToEntry(Outer, Adding, Taking);
    for (const Node *Step : {&Adding, &Taking})
      Maker.team().Steps[Step->Tag].Listed.assign(Listed.begin() + Earlier,
                                                  Listed.end());
    InOrder.Children.push_back(std::move(Taking));
    return Ahead;
  }

  /// Returns \p Outer as it runs ahead.
  Node divideWithin(const Node &Outer, Node &InOrder, bool IsCertain) {
    if (Parts.Listed.contains(&Outer))
      return divideListed(Outer, InOrder);
    Node Ahead = shellOf(Outer);
    if (Outer.Kind == Shape::Block) {
      divide(Outer, Ahead, InOrder.Children.emplace_back(newScope()),
             IsCertain);
      return Ahead;
    }
    if (Outer.Kind == Shape::If) {
      for (const Node &Child : Outer.Children)
        Ahead.Children.push_back(
            holdsOrdered(Child) ? divideWithin(Child, InOrder, false) : Child);
      return Ahead;
    }
    assert(Outer.Kind == Shape::Loop && "a switch runs in order as a whole");
    const Node &Body = Outer.Children[2];
    Ahead.Children = {Outer.Children[0], Outer.Children[1], shellOf(Body),
                      Outer.Children[3]};
    Node &Again = InOrder.Children.emplace_back(Ahead);
    Again.Children[2] = newScope();
    Indices.push_back(Parts.Mirrored.at(&Outer));
    divide(Body, Ahead.Children[2], Again.Children[2],
           IsCertain && exitsOf(Body).empty());
    Indices.pop_back();
    return Ahead;
  }

  const model::Kernel &Kernel;
  const Sharing &Parts;
  StepMaker &Maker;
  Replicator Replicate;
  /// The loops around the statement that run in both parts.
  std::vector<ConstantLoop> Indices;
  /// Within a listed loop, the block whose passes are its entries.
  const Node *Entry = nullptr;
};

unsigned wordsOf(const Team &Built, llvm::ArrayRef<unsigned> Handovers,
                 llvm::ArrayRef<OwnCells> Owned) {
  unsigned Words = 0;
  for (unsigned Index : Handovers) {
    unsigned Own = llvm::divideCeil(Built.Handovers[Index].Bytes, 4);
    for (const ConstantLoop &Inner : Built.Handovers[Index].Indices)
      Own *= Inner.Count;
    Words += Own;
  }
  for (const OwnCells &Cells : Owned)
    if (Cells.IsWritten && !Cells.StaysInLane)
      Words += Cells.Count * llvm::divideCeil(Cells.Size, 4);
  return Words;
}

} // namespace

Node divideLoop(const model::Kernel &Kernel, const Node &Loop,
                const Sharing &Parts, StepMaker &Maker, Replicator Replicate) {
  Divider Halves(Kernel, Parts, Maker, Replicate);
  Node Ahead = newScope();
  Node InOrder = newScope();
  Halves.divide(Loop.Children[2], Ahead, InOrder, /*IsCertain=*/true);
  Team &Built = Maker.team();
  SharedLoop &Added = Built.Loops.emplace_back(SharedLoop{
      Loop.Source, Parts.Counted, Parts.Count, Parts.Owned, 1,
      Loop.likelyIterations(), Parts.Whole, Parts.Ahead, Parts.InOrder,
      wordsOf(Built, Halves.Handovers, Parts.Owned), Parts.Dependence});
  Added.Summed = Parts.Summed;
  for (const Node *Unit : Parts.Ordered)
    forEachNode(*Unit, [&](const Node &Inner) {
      if (Inner.Kind == Shape::Loop)
        Added.OrderedLoops.insert(Inner.Source);
    });
  Added.IsGuessed = Loop.Iterations == 0;
  Added.HasList = !Parts.Listed.empty();
  constexpr Work TeamSum{8, 0, 40};
  Added.Ahead.add(TeamSum, static_cast<double>(Parts.Summed.size()));
  Node Round = Maker.step(
      {Sort::Round,
       Halves.Handovers,
       static_cast<unsigned>(Built.Loops.size() - 1),
       {},
       (Parts.StoresAhead && !Parts.IsParallel) || !Parts.Listed.empty(),
       Halves.Listed});
  Round.Children = {std::move(Ahead), std::move(InOrder)};
  return Round;
}

} // namespace ksplit::program

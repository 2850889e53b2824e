#include "analysis/loops/Partition.h"
#include "llvm/ADT/MapVector.h"

namespace ksplit::analysis {
using namespace model;

/// Of one statement, in the loops that run in both parts.
constexpr unsigned MostRuns = 16;

static bool isProduct(const Expression &Code) {
  bool IsNegation = Code.Op == Operation::Reduce && Code.Id == 0 &&
                    Code.Operands.size() == 2 && Code.Operands[0].Value == 0 &&
                    Code.Operands[0].Bits == 0;
  return Code.IsProduct || (IsNegation && isProduct(Code.Operands[1]));
}

static bool storesProduct(const Expression &Code) {
  if (Code.Op == Operation::Sequence)
    return llvm::any_of(Code.Operands, [](const Expression &Operand) {
      return storesProduct(Operand);
    });
  return (Code.Op == Operation::Store && isProduct(Code.Operands[1])) ||
         (Code.Op == Operation::Update && Code.Text == "*=" && Code.Bits == 0);
}

bool storesProduct(const Node &Code) {
  return Code.Part == Role::Original && Code.Source &&
         storesProduct(Code.Source->Code);
}

Partition::Partition(const TracedStage &Stage, const Node &Loop,
                     const Dependences &Ties)
    : Stage(Stage), Loop(Loop), Body(Loop.Children[2]), Ties(Ties) {}

const Node *Partition::orderedAround(const Node &Part) const {
  const Node *Outermost = nullptr;
  for (const Node *Next = &Part; Next != &Loop;
       Next = Stage.Tree.parentOf(*Next))
    if (Ordered.contains(Next))
      Outermost = Next;
  return Outermost;
}

const Node *Partition::unitOf(const Node &Part) const {
  if (const Node *Outer = orderedAround(Part))
    return Outer;
  return Repeated.contains(&Part) ? &Part : nullptr;
}

bool Partition::runsInOrder(const Node &Part) const {
  return unitOf(Part) || HeaderCauses.contains(&Part);
}

const Diagnostic &Partition::causeOf(const Node &Part) const {
  const Node *Unit = unitOf(Part);
  return !Unit                    ? HeaderCauses.at(&Part)
         : Ordered.contains(Unit) ? Ordered.at(Unit)
                                  : Repeated.at(Unit);
}

/// Set if its header can run again, and its counter can index what crosses.
std::optional<ConstantLoop> Partition::mirrorOf(const Node &Inner) const {
  auto Length = Ties.Iteration.Loops.find(&Inner);
  if (Length == Ties.Iteration.Loops.end() || !Length->second ||
      Length->second->Count == 0)
    return std::nullopt;
  const model::Kernel &Kernel = Stage.Analysis.kernel();
  PlaceId Counted = Length->second->Counted.Place;
  bool IsPlain = Inner.Children[0].Own->Kills.test(Counted) &&
                 !Inner.Children[0].Own->Reads.test(Counted);
  for (unsigned Index : {0, 1, 3}) {
    const Effects &Header = *Inner.Children[Index].Own;
    IsPlain &= Header.Accesses.empty() && !Header.isObservable();
    for (PlaceId Id : Header.Reads | Header.Writes)
      IsPlain &= Id == Counted || !Ties.Writers.contains(Id);
  }
  // The two copies may end at different values.
  IsPlain &= !resultsOf(Stage, Inner).contains(Counted);
  VariableId Named = Kernel.Places[Counted].Owner;
  forEachNode(Inner.Children[2], [&](const Node &Part) {
    for (VariableId Id : Part.Declares)
      IsPlain &= Kernel.Variables[Id].Name != Kernel.Variables[Named].Name;
  });
  return IsPlain && Stage.Tree.isVisible(Named, Inner.Children[2])
             ? Length->second
             : std::nullopt;
}

const Node *Partition::listedAround(const Node &Part) const {
  const Node *Outermost = nullptr;
  for (const Node *Outer = Stage.Tree.parentOf(Part);
       Stage.HasLists && Outer != &Loop; Outer = Stage.Tree.parentOf(*Outer))
    if (Outer->Kind == Shape::Loop)
      if (std::optional<ConstantLoop> Length = mirrorOf(*Outer);
          !Length || Length->Count > MostRuns)
        Outermost = Outer;
  return Outermost;
}

/// The least statement around \p Part that can move to the other part alone.
const Node &Partition::movableAround(const Node &Part) const {
  const Node *Listed = listedAround(Part);
  const Node *Movable = &Part;
  unsigned Runs = 1;
  for (const Node *Inner = &Part; Inner != &Body;) {
    const Node *Outer = Stage.Tree.parentOf(*Inner);
    bool TakesAlong = isSolid(*Outer) || Outer->Kind == Shape::Switch ||
                      (Outer->Kind != Shape::Block && Inner == Movable);
    if (!TakesAlong && Outer->Kind == Shape::Loop &&
        !(Listed && Stage.Tree.holds(*Listed, *Outer))) {
      std::optional<ConstantLoop> Length = mirrorOf(*Outer);
      Runs *= Length ? Length->Count : 1;
      TakesAlong = !Length || Runs > MostRuns;
    }
    if (TakesAlong) {
      Movable = Outer;
      Runs = 1;
    }
    Inner = Outer;
  }
  return *Movable;
}

void Partition::mirrorLoopsAround(const Node &Part, const Diagnostic &Why) {
  const Node *Listed = listedAround(Part);
  for (const Node *Outer = Stage.Tree.parentOf(Listed ? *Listed : Part);
       Outer != &Loop; Outer = Stage.Tree.parentOf(*Outer))
    if (std::optional<ConstantLoop> Length =
            Outer->Kind == Shape::Loop ? mirrorOf(*Outer) : std::nullopt) {
      Mirrored[Outer] = *Length;
      for (unsigned Index : {0, 1, 3})
        HeaderCauses.try_emplace(&Outer->Children[Index], Why);
    }
}

void Partition::order(const Node &Part, const Diagnostic &Why) {
  if (orderedAround(Part))
    return;
  Grew = true;
  const Node &Unit = movableAround(Part);
  // The map's own entry may be the argument.
  const Diagnostic &Cause = Ordered.try_emplace(&Unit, Why).first->second;
  mirrorLoopsAround(Unit, Cause);
  for (const Node *Exit : exitsOf(Unit))
    forEachNode(Body, [&](const Node &Other) {
      if (Other.Id == Exit->Target ||
          (Exit->Target == Loop.Id && Stage.Tree.precedes(Unit, Other) &&
           Stage.Tree.isStatement(Other)))
        order(Other, Cause);
    });
}

void Partition::repeat(const Node &Part, const Diagnostic &Why) {
  if (runsInOrder(Part))
    return;
  if (Part.Kind != Shape::Code || Stage.hasEffect(Part) ||
      &movableAround(Part) != &Part)
    return order(Part, Why);
  Grew = true;
  mirrorLoopsAround(Part, Repeated.try_emplace(&Part, Why).first->second);
}

const Node &Partition::blockAround(llvm::ArrayRef<const Node *> Units) const {
  const Node *Block = Stage.Tree.parentOf(*Units.front());
  while (Block->Kind != Shape::Block ||
         !Stage.Tree.holds(*Block, *Units.back()))
    Block = Stage.Tree.parentOf(*Block);
  return *Block;
}

/// An entry has one value of each handover, and is added after the last unit.
void Partition::orderMisfits(const Node &Entry,
                             llvm::ArrayRef<const Node *> Units) {
  const Diagnostic Why = causeOf(*Units.front());
  for (const Node *Unit : Units)
    for (const Node *Outer = Stage.Tree.parentOf(*Unit); Outer != &Entry;
         Outer = Stage.Tree.parentOf(*Outer))
      if (Outer->Kind == Shape::Loop)
        order(*Outer, Why);
  if (llvm::none_of(Entry.Children, [&](const Node &Child) {
        return (Stage.Tree.holds(Child, *Units.front()) ||
                Stage.Tree.precedes(*Units.front(), Child)) &&
               !Stage.Tree.precedes(*Units.back(), Child) &&
               !exitsOf(Child).empty();
      }))
    return;
  const Node *Innermost = &Entry;
  while (Innermost->Kind != Shape::Loop)
    Innermost = Stage.Tree.parentOf(*Innermost);
  order(*Innermost, Why);
}

std::map<const Node *, const Node *> Partition::settleLists() {
  std::map<const Node *, const Node *> Entries;
  llvm::MapVector<const Node *, std::vector<const Node *>> Units;
  forEachNode(Body, [&](const Node &Part) {
    if (const Node *Listed =
            unitOf(Part) == &Part ? listedAround(Part) : nullptr)
      Units[Listed].push_back(&Part);
  });
  for (const auto &[Listed, Own] : Units)
    orderMisfits(*(Entries[Listed] = &blockAround(Own)), Own);
  return Entries;
}

static bool isWithin(const Statement &Source, unsigned Inner, unsigned Outer) {
  while (Inner > Outer)
    Inner = Source.Terms[Inner - 1].Outer;
  return Inner == Outer;
}

bool Partition::isWorthTaking(const Node &Code, unsigned Term) const {
  auto Own = Stage.Whole.Fragments.find({&Code, Term});
  // A constant that went through a lane would be one no longer.
  if (Own == Stage.Whole.Fragments.end() || !Own->second.Source ||
      Own->second.Varies != Variation::Data)
    return false;
  bool IsWorth = false;
  const auto &All = Ties.Iteration.Fragments;
  for (const auto &[Part, Done] : llvm::make_range(
           All.lower_bound({&Code, Term}), All.upper_bound({&Code, None}))) {
    if (!isWithin(*Code.Source, Part.Term, Term))
      continue;
    if (Pinned.contains(Part) || !Done.Writes.empty())
      return false;
    IsWorth |= Done.IsCostly;
    for (const auto &[Id, Read] : Done.Reads) {
      if (Code.Own->Writes.test(Id) ||
          (Own->second.Source->Op == Operation::Load &&
           llvm::any_of(Read.Writers, [&](const Node *Writer) {
             return storesProduct(*Writer) && !Ties.Owned.contains(Id);
           })))
        return false;
      IsWorth |= Ties.Owned.contains(Id) || Stage.Common.test(Id) ||
                 llvm::any_of(Read.Writers, [&](const Node *Writer) {
                   return !HeaderCauses.contains(Writer);
                 });
    }
  }
  return IsWorth;
}

unsigned Partition::takenTermOf(Fragment Part) const {
  unsigned Taken = 0;
  if (Part.Term != 0 && unitOf(*Part.Code) == Part.Code)
    for (unsigned Term = Part.Term; Term != 0;
         Term = Part.Code->Source->Terms[Term - 1].Outer)
      if (isWorthTaking(*Part.Code, Term))
        Taken = Term;
  return Taken;
}

} // namespace ksplit::analysis

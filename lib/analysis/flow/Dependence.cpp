#include "analysis/flow/Dependence.h"
#include "analysis/flow/Slice.h"
#include "model/Dump.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/raw_ostream.h"

namespace ksplit::analysis {
using namespace model;

/// The model shows a goto as it does an empty statement.
static bool mayBeGoto(const Statement &Code) {
  return Code.Code.Op == Operation::Constant && !Code.Code.Value &&
         Code.Declares.empty();
}

/// An atomic that adds or subtracts a constant other than zero.
static bool counts(const Expression &Access) {
  auto Kind = static_cast<AtomicKind>(Access.Id);
  return Access.Op == Operation::Update && (Access.Does & Atomic) != 0 &&
         (Kind == AtomicKind::Adds || Kind == AtomicKind::Subtracts) &&
         Access.Operands[1].Value.value_or(0) != 0;
}

LoopDependence::LoopDependence(Facts &Analysis, const Node &Loop, bool MayGoto)
    : Analysis(Analysis), Kernel(Analysis.kernel()),
      Pointers(Analysis.pointers()), Root(*Loop.Source),
      GotoLeaves(MayGoto || Root.GoesBack) {
  bool IsLoop = Loop.Kind == Shape::Loop;
  assert((IsLoop || Root.GoesBack) && "nothing repeats");
  PlaceSet Written;
  for (const Node &Part : llvm::drop_begin(Loop.Children, IsLoop)) {
    Effects PartEffects = summarize(Kernel, Part);
    Carried |= PartEffects.Reads;
    Written |= PartEffects.Writes;
  }
  Carried &= Written;
  while (std::exchange(Grew, false)) {
    Jumps Pending;
    if (IsLoop)
      visitLoop(Root, {}, Pending);
    else
      visit(Root, {}, Pending);
    assert(GotoReaches.empty());
  }
}

void LoopDependence::visitLoop(const Statement &Loop, Context Within,
                               Jumps &Pending) {
  bool IsRoot = &Loop == &Root;
  if (!IsRoot) {
    visit(Loop.Children[0], Within, Pending);
    Within.Control |= Repeats[Loop.Id];
    Within.AlwaysRuns = false;
  }
  Causes &Decides = IsRoot ? Exit : Repeats[Loop.Id];
  add(Decides, visit(Loop.Children[1].Code, Within));
  Jumps Escaping;
  visit(Loop.Children[2], Within, Escaping);
  visit(Loop.Children[3].Code, Within);
  Escaping.erase({Loop.Id, true});
  for (const auto &[Jump, Control] : Escaping) {
    add(Decides, Control);
    if (Jump.first != Loop.Id)
      Pending[Jump] |= Control;
  }
}

void LoopDependence::visit(const Statement &Part, Context Within,
                           Jumps &Pending) {
  if (&Part != &Root)
    Inner.insert(Part.Id);
  if (Part.IsUnstructured) {
    GotoReaches.push_back(Part.Id);
    Within.Control |= Repeats[Part.Id];
    Within.AlwaysRuns = false;
  }
  switch (Part.Kind) {
  case Shape::Code:
    LastValue = visit(Part.Code, Within);
    if (mayBeGoto(Part)) {
      for (StatementId Reach : GotoReaches)
        add(Repeats[Reach], Within.Control);
      if (GotoLeaves)
        add(Exit, Within.Control);
    }
    break;
  case Shape::Jump:
    if (Inner.contains(Part.Target) ||
        (Part.Target == Root.Id && Part.Continues))
      Pending[{Part.Target, Part.Continues}] |= Within.Control;
    else
      add(Exit, Within.Control);
    break;
  case Shape::If:
  case Shape::Switch:
    Within.Control |= visit(Part.Children[0].Code, Within);
    Within.AlwaysRuns = false;
    for (const Statement &Arm : llvm::drop_begin(Part.Children))
      visit(Arm, Within, Pending);
    break;
  case Shape::Loop:
    visitLoop(Part, Within, Pending);
    break;
  default:
    for (const Statement &Child : Part.Children) {
      Jumps Escaping;
      visit(Child, Within, Escaping);
      for (const auto &[Jump, Control] : Escaping) {
        Within.Control |= Control;
        Within.AlwaysRuns = false;
        Pending[Jump] |= Control;
      }
    }
  }
  Pending.erase({Part.Id, false});
  if (Part.IsUnstructured)
    GotoReaches.pop_back();
}

Causes LoopDependence::visitCall(const Call &Called, const Context &Within) {
  llvm::SaveAndRestore Stay(GotoLeaves, false);
  llvm::SaveAndRestore Enter(GotoReaches, {});
  Jumps Returns;
  visit(Called.Body, Within, Returns);
  // The last statement of ({ ... }), which has no name, is its value.
  return Called.Callee.empty() ? LastValue : Causes();
}

Causes LoopDependence::visit(const Expression &Code, const Context &Within) {
  Causes Result;
  if (Code.Op == Operation::Load || Code.Op == Operation::Store ||
      Code.Op == Operation::Update) {
    Result = visitAccess(Code, Within);
  } else if (Code.Op == Operation::Call) {
    Result = visitCall(Kernel.Calls[Code.Id], Within);
  } else if (Code.Op == Operation::Choice) {
    Result = visit(Code.Operands[0], Within);
    Context Arm{Within.Control | Result, false};
    for (const Expression &Operand : llvm::drop_begin(Code.Operands))
      Result |= visit(Operand, Arm);
  } else {
    for (const Expression &Operand : Code.Operands) {
      if (Code.Op == Operation::Sequence)
        Result.clear();
      Result |= visit(Operand, Within);
    }
  }
  MeetsBlock |=
      Within.AlwaysRuns && (Code.Does & (Barrier | PartialBarrier)) == Barrier;
  return Values[&Code] = std::move(Result);
}

Causes LoopDependence::visitAccess(const Expression &Code,
                                   const Context &Within) {
  Causes Address = visit(Code.Operands[0], Within);
  Causes Result = Address;
  for (const Expression &Operand : llvm::drop_begin(Code.Operands))
    Result |= visit(Operand, Within);

  std::vector<Causes *> Cells;
  std::vector<ObjectId> Public;
  for (const Target &At : Pointers.addressOf(Code).Targets) {
    for (PlaceId Id : Pointers.placesAt(At, Code.Size)) {
      Cells.push_back(&Places[Id]);
      if (Code.Op != Operation::Store && Carried.test(Id))
        Result.set(Id);
    }
    if (!Pointers.isPrivate(At.Object) || Pointers.hasEscaped(At.Object)) {
      Cells.push_back(&Objects[At.Object]);
      Public.push_back(At.Object);
    }
  }
  unsigned Number = UseNumbers.try_emplace(&Code, Uses.size()).first->second;
  Uses.resize(std::max<size_t>(Uses.size(), Number + 1));
  Uses[Number] = {&Code, Within.Control, std::move(Address), Within.AlwaysRuns,
                  !Public.empty()};

  if (Code.Op != Operation::Store) {
    for (const Causes *Cell : Cells)
      Result |= *Cell;
    for (const auto &[Object, Stored] : Objects)
      if (!Public.empty() && (Object == Pointers.anyMemory() ||
                              llvm::is_contained(Public, Pointers.anyMemory())))
        Result |= Stored;
  }
  if (Code.Op != Operation::Load) {
    Causes Left = Result | Within.Control;
    if (counts(Code))
      forgetTickets(Code, Left);
    for (Causes *Cell : Cells)
      add(*Cell, Left);
  }
  // An atomic whose result is not used tells the thread nothing.
  if (Code.Op != Operation::Store && !Public.empty())
    Result.set(Kernel.Places.size() + Number);
  return Result;
}

/// A counter holds the steps of all threads. So a ticket that is put back tells
/// a later load of that counter no more than the others' steps do.
void LoopDependence::forgetTickets(const Expression &Step, Causes &Left) {
  std::optional<Polynomial> Counter = Analysis.valueOf(Step.Operands[0]);
  if (!Counter)
    return;
  for (const Use *Read : readsIn(Left))
    if (counts(*Read->Source) &&
        Analysis.valueOf(Read->Source->Operands[0]) == Counter)
      Left.reset(Kernel.Places.size() + (Read - Uses.data()));
}

std::vector<const LoopDependence::Use *>
LoopDependence::readsIn(const Causes &Inputs) const {
  std::vector<const Use *> Reads;
  for (unsigned Cause : Inputs)
    if (Cause >= Kernel.Places.size())
      Reads.push_back(&Uses[Cause - Kernel.Places.size()]);
  return Reads;
}

std::vector<const LoopDependence::Use *>
LoopDependence::writersOf(const Expression &Access) const {
  auto Meets = [&](const Expression &Write) {
    for (const Target &Read : Pointers.addressOf(Access).Targets)
      for (const Target &Written : Pointers.addressOf(Write).Targets)
        if (Read.Object == Written.Object &&
            (!Pointers.isPrivate(Read.Object) ||
             llvm::any_of(Pointers.placesAt(Read, Access.Size),
                          [&](PlaceId Id) {
                            return llvm::is_contained(
                                Pointers.placesAt(Written, Write.Size), Id);
                          })))
          return true;
    return false;
  };
  std::vector<const Use *> Writers;
  for (const Use &Candidate : Uses)
    if (Candidate.Source->Op != Operation::Load && Meets(*Candidate.Source))
      Writers.push_back(&Candidate);
  return Writers;
}

bool LoopDependence::evolves(const Causes &Inputs) const {
  for (PlaceId Id : Inputs &Carried)
    if (auto Written = Places.find(Id);
        Written != Places.end() && Written->second.test(Id))
      return true;
  return false;
}

void LoopDependence::dump(llvm::raw_ostream &Out) const {
  auto List = [&](const char *Heading, const Causes &Inputs) {
    Out << Heading;
    for (unsigned Cause : Inputs)
      if (Cause < Kernel.Places.size())
        Out << " " << dumpPlace(Kernel, Cause);
      else
        Out << " use" << Cause - Kernel.Places.size();
    Out << (Inputs.empty() ? " nothing" : "");
  };
  List("carries", Carried);
  List("\nleaves by", Exit);
  Out << (MeetsBlock ? "\nmeets its block\n" : "\n");
  for (auto [Number, Access] : llvm::enumerate(Uses)) {
    if (!Access.IsMemory)
      continue;
    Out << "use" << Number
        << (Access.Source->Op == Operation::Load ? " reads" : " writes");
    for (const Target &At : Pointers.addressOf(*Access.Source).Targets)
      Out << " " << Pointers.dumpObject(At.Object);
    List("; address by", Access.Address);
    if (Access.AlwaysRuns)
      Out << "; always runs";
    else
      List("; runs by", Access.Control);
    Out << "\n";
  }
}

} // namespace ksplit::analysis

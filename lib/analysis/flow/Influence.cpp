#include "analysis/flow/Influence.h"
#include <bit>

namespace ksplit::analysis {
using namespace model;

Influence::Influence(Facts &Analysis, llvm::ArrayRef<PlaceId> Sources,
                     llvm::ArrayRef<const Statement *> Code, bool ByControl)
    : Analysis(Analysis), ByControl(ByControl),
      Places(Analysis.kernel().Places.size()) {
  constexpr unsigned MostPasses = 6;
  for (auto [Bit, Id] : llvm::enumerate(Sources.take_front(MostSources)))
    Places[Id] = Mask{1} << Bit;
  for (unsigned Pass = 0; Pass < MostPasses && std::exchange(Grew, false);
       ++Pass) {
    Reaches.assign(Sources.size(), {});
    Instructions = 0;
    for (const Statement *Part : Code)
      visit(*Part, {});
  }
}

void Influence::add(Mask &To, Mask More) {
  Grew |= (More & ~To) != 0;
  To |= More;
}

void Influence::forEach(Mask Sources, llvm::function_ref<void(Reach &)> Visit) {
  for (Sources &= ~Thread; Sources != 0; Sources &= Sources - 1)
    Visit(Reaches[std::countr_zero(Sources)]);
}

void Influence::visit(const Statement &Part, Context Within) {
  if (auto Left = Exits.find(Part.Id); Left != Exits.end())
    Within.Control |= Left->second;
  if (Part.Kind == Shape::Code) {
    visit(Part.Code, Within);
  } else if (Part.Kind == Shape::Jump) {
    add(Exits[Part.Target], Within.Control);
  } else if (Part.Kind == Shape::Loop) {
    visitLoop(Part, Within);
  } else if (Part.Kind == Shape::If || Part.Kind == Shape::Switch) {
    Mask Test = visit(Part.Children[0].Code, Within);
    forEach(Test, [&](Reach &Of) { Of.SelectsArm |= (Test & Thread) == 0; });
    Within.Control |= Test;
    for (const Statement &Arm : llvm::drop_begin(Part.Children))
      visit(Arm, Within);
  } else {
    for (const Statement &Child : Part.Children)
      visit(Child, Within);
  }
}

void Influence::visitLoop(const Statement &Loop, Context Within) {
  constexpr double LikelyIterations = 16;
  visit(Loop.Children[0], Within);
  double Iterations = Analysis.iterationsOf(Loop);
  Within.Times *= Iterations > 0 ? Iterations : LikelyIterations;
  Within.InLoop = true;
  Mask Test = visit(Loop.Children[1].Code, Within);
  Within.Control |= Test;
  size_t Before = Subscripts;
  visit(Loop.Children[2], Within);
  visit(Loop.Children[3], Within);
  forEach(Test, [&](Reach &Of) {
    Of.ShapesArray |= Subscripts != Before;
    Of.BoundsLoop |= (Test & Thread) == 0;
    Of.BoundsUnrolling |= unrollPragmaOf(Loop) == "";
  });
}

Influence::Mask Influence::visitAccess(const Expression &Code,
                                       const Context &Within) {
  const PointsTo &Pointers = Analysis.pointers();
  Mask Address = visit(Code.Operands[0], Within);
  Mask Value = Address;
  for (const Expression &Stored : llvm::drop_begin(Code.Operands))
    Value |= visit(Stored, Within);
  Mask Read = 0;
  for (const Target &At : Pointers.addressOf(Code).Targets) {
    if (!Pointers.isPrivate(At.Object)) {
      if (Within.InLoop && Code.Op == Operation::Load)
        forEach(Address, [&](Reach &Of) { Of.Gathers += Within.Times; });
      continue;
    }
    if (!At.Offset) {
      ++Subscripts;
      forEach(Address, [](Reach &Of) { Of.ShapesArray = true; });
    }
    for (PlaceId Id : Pointers.placesAt(At, Code.Size)) {
      if (Code.Op != Operation::Store)
        Read |= Places[Id];
      if (Code.Op != Operation::Load)
        add(Places[Id], Value | (ByControl ? Within.Control : 0));
    }
  }
  return Value | Read;
}

Influence::Mask Influence::visit(const Expression &Code,
                                 const Context &Within) {
  double Own = Within.Times * Code.Work.Instructions;
  Instructions += Own;
  forEach(Within.Control, [&](Reach &Of) { Of.Steered += Own; });
  if (Code.Op == Operation::Load || Code.Op == Operation::Store ||
      Code.Op == Operation::Update)
    return visitAccess(Code, Within);
  if (Code.Op == Operation::Call) {
    visit(Analysis.kernel().Calls[Code.Id].Body, Within);
    return 0;
  }
  if (Code.Op == Operation::Builtin)
    return static_cast<Builtin>(Code.Id / 3) <= Builtin::BlockIdx ? Thread : 0;
  Mask All = 0;
  Mask Uniform = 0;
  for (const Expression &Operand : Code.Operands) {
    Mask Part = visit(Operand, Within);
    All = Part | (Code.Op == Operation::Sequence ? 0 : All);
    Uniform |= (Part & Thread) == 0 ? Part : 0;
  }
  if ((All & Thread) != 0 &&
      (Code.Op == Operation::Multiply ||
       (Code.IsOperator && (Code.Text == "/" || Code.Text == "%"))))
    forEach(Uniform, [](Reach &Of) { Of.ScalesIndex = true; });
  return All;
}

} // namespace ksplit::analysis

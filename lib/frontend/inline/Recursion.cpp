#include "frontend/inline/Recursion.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/state/Refusals.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

static VariableId parameterOf(const Activation &Copy, const Binding &Bound) {
  if (!Bound.Parameter)
    return Copy.Self;
  auto Entry = Copy.Locals.find(Bound.Parameter);
  return Entry == Copy.Locals.end() ? model::None : Entry->second;
}

/// A reference that is bound to a temporary is modelled as the object itself,
/// which cannot stand for another object.
static bool canTake(const Activation &Copy, const Binding &Bound) {
  VariableId Id = parameterOf(Copy, Bound);
  // A lambda that is called through a pointer has no object, and needs none.
  if (Id == model::None)
    return !Bound.Parameter;
  return Copy.Model.Variables[Id].IsReference ||
         !Bound.Type->isReferenceType() ||
         boundTemporary(Bound.Type, Bound.Argument);
}

std::optional<Expression> lowerReentry(Activation &Current,
                                       const FunctionDecl *Callee,
                                       ArrayRef<Binding> Bindings,
                                       SourceLocation At) {
  Activation *Copy = &Current;
  // One with text may be expanded, and may share its caller's variables.
  for (; Copy->Caller; Copy = Copy->Caller)
    if (Copy->Function == Callee && Copy->StaysCall &&
        llvm::all_of(Bindings, [&](const Binding &Bound) {
          return canTake(*Copy, Bound);
        }))
      break;
  if (!Copy->Caller)
    return std::nullopt;
  Copy->IsReentered = true;

  const std::vector<model::Variable> &Variables = Current.Model.Variables;
  Activation Entered(Current, Callee, At, At);
  Expression Sequence = make(Operation::Sequence);
  Expression Passing = make(Operation::Sequence);
  for (const Binding &Bound : Bindings) {
    Statement Argument = bindParameter(Current, Bound, "", Entered);
    Sequence.Operands.push_back(std::move(Argument.Code));
    VariableId From = Argument.Declares.front();
    VariableId To = parameterOf(*Copy, Bound);
    if (To == model::None)
      continue;
    Expression Value = addressOf(From);
    if (Variables[To].IsReference == Variables[From].IsReference)
      Value = makeOf(Operation::Load, Variables[From].Size, std::move(Value));
    Passing.Operands.push_back(makeOf(Operation::Store, Variables[To].Size,
                                      addressOf(To), std::move(Value)));
  }
  // The outer level keeps its own values.
  Sequence.Operands.push_back(
      makeOf(Operation::Choice, 0, make(Operation::Reduce), std::move(Passing),
             make(Operation::Constant)));
  if (Copy->Result != model::None)
    Sequence.Operands.push_back(makeOf(Operation::Load,
                                       Variables[Copy->Result].Size,
                                       addressOf(Copy->Result)));
  return Sequence;
}

static model::Traits traitsBelow(const model::Kernel &Model,
                                 const Statement &Part);

static model::Traits traitsBelow(const model::Kernel &Model,
                                 const Expression &Code) {
  model::Traits Does = Code.Does;
  if (Code.Op == Operation::Call)
    Does |= traitsBelow(Model, Model.Calls[Code.Id].Body);
  for (const Expression &Operand : Code.Operands)
    Does |= traitsBelow(Model, Operand);
  return Does;
}

static model::Traits traitsBelow(const model::Kernel &Model,
                                 const Statement &Part) {
  model::Traits Does = 0;
  for (const Statement &Child : Part.Children) {
    // Nothing can wait for an atomic whose result is dropped.
    if (Part.Kind == model::Shape::Block &&
        Child.Code.Op == Operation::Update &&
        (Child.Code.Does & model::Atomic) != 0)
      for (const Expression &Operand : Child.Code.Operands)
        Does |= traitsBelow(Model, Operand);
    else
      Does |= traitsBelow(Model, Child);
  }
  return Does | traitsBelow(Model, Part.Code);
}

void finishRecursion(Activation &Copy, Statement &Body) {
  Body.IsUnstructured = true;
  constexpr model::Traits Ordered =
      (model::Observable | model::Polling) & ~(model::Output | model::Heap);
  if ((traitsBelow(Copy.Model, Body) & Ordered) != 0)
    refuseKernel(
        Copy.Model,
        problemAt(Copy.Text, inUserCode(Copy, Copy.CalledAt),
                  Problem::Recursion,
                  "'" + Copy.Function->getNameAsString() +
                      "' calls itself, and polls, synchronizes or calls into "
                      "another file, so it may wait for another thread",
                  "write the recursion as a loop"));
}

} // namespace ksplit::frontend

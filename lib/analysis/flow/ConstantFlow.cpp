#include "analysis/flow/ConstantFlow.h"
#include "analysis/flow/Slice.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::analysis {
using namespace model;

void ConstantFlow::run(const Statement &Part) {
  if (Part.Kind == Shape::Code) {
    evaluate(Part.Code);
    if (IsFolded && !FoldedAt)
      FoldedAt = Part.Where;
  } else if (Part.Kind == Shape::Jump) {
    (Part.Continues ? Continued : Left)[Part.Target].join(
        std::exchange(Current, {}));
  } else if (Part.Kind == Shape::Label) {
    Current.join(AtSelector);
  } else if (Part.Kind == Shape::If) {
    bool Stays = staysABranch(Part);
    run(Part.Children[0]);
    either([&] { run(Part.Children[1]); }, [&] { run(Part.Children[2]); },
           Stays);
  } else if (Part.Kind == Shape::Switch) {
    run(Part.Children[0]);
    llvm::SaveAndRestore Keep(AtSelector, Current);
    llvm::SaveAndRestore Enter(Switch, &Part);
    run(Part.Children[1]);
    Current.join(AtSelector);
  } else if (Part.Kind == Shape::Loop) {
    run(Part.Children[0]);
    runLoop(Part);
  } else {
    for (const Statement &Child : Part.Children)
      run(Child);
  }
  if (auto Jumped = Left.extract(Part.Id))
    Current.join(Jumped.mapped());
}

void ConstantFlow::either(llvm::function_ref<void()> First,
                          llvm::function_ref<void()> Second,
                          bool StaysABranch) {
  State Other = Current;
  First();
  std::swap(Current, Other);
  Second();
  PlaceSet InBoth = Current.Constant & Other.Constant;
  Current.join(Other);
  if (StaysABranch) {
    Current.Constant = InBoth;
    Current.Exposed &= InBoth;
  }
}

void ConstantFlow::runIteration(const Statement &Loop) {
  run(Loop.Children[1]);
  run(Loop.Children[2]);
  Current.join(Continued[Loop.Id]);
  run(Loop.Children[3]);
}

void ConstantFlow::runLoop(const Statement &Loop) {
  // Kept from earlier visits, so that nested loops settle at once.
  State &Head = Heads[Loop.Id];
  Head.join(Current);
  do {
    enterIteration(Loop, Head);
    Current = Head;
    runIteration(Loop);
  } while (Head.join(Current));
  if (!hasIteration(Loop))
    Current = Head;
}

void ConstantFlow::runCall(CallId Id) { run(Analysis.kernel().Calls[Id].Body); }

Knowledge ConstantFlow::combine(Knowledge Left, Knowledge Right) {
  return std::min(Left, Right) == Knowledge::Nothing ? Knowledge::Nothing
                                                     : std::max(Left, Right);
}

bool ConstantFlow::isMadeOfTests(const Expression &Test) {
  return Test.Op == Operation::Choice ||
         (Test.IsOperator && Test.Text == "!") ||
         (Test.Op == Operation::Sequence && Test.Operands.size() == 1);
}

Knowledge ConstantFlow::knowledgeOf(PlaceId Id) const {
  return Current.Exposed.test(Id)    ? Knowledge::Exposed
         : Current.Constant.test(Id) ? Knowledge::Constant
                                     : Knowledge::Nothing;
}

Knowledge ConstantFlow::readFrom(const Target &At, uint64_t Size,
                                 Knowledge Address) const {
  const Variable *Object = Analysis.pointers().variableOf(At.Object);
  Knowledge Most =
      Object && Object->Kind == Storage::Constant && Object->IsConst
          ? Address
          : Knowledge::Nothing;
  for (PlaceId Id : Analysis.pointers().placesAt(At, Size))
    Most = std::max(Most, combine(Address, knowledgeOf(Id)));
  return Most;
}

Knowledge ConstantFlow::read(const Expression &Load, Knowledge Address) const {
  Knowledge Most = Knowledge::Nothing;
  for (const Target &At : Analysis.pointers().addressOf(Load).Targets)
    Most = std::max(Most, readFrom(At, Load.Size, Address));
  return Most;
}

void ConstantFlow::writeTo(const Target &, PlaceId Id, Knowledge Stored) {
  if (Stored != Knowledge::Nothing)
    Current.Constant.set(Id);
  if (Stored == Knowledge::Exposed)
    Current.Exposed.set(Id);
}

Knowledge ConstantFlow::write(const Expression &Store) {
  const PointsTo &Pointers = Analysis.pointers();
  Knowledge Stored = Knowledge::Constant;
  for (const Expression &Operand : llvm::drop_begin(Store.Operands))
    Stored = combine(Stored, evaluate(Operand));
  Knowledge Address = evaluate(Store.Operands[0]);
  if (Store.Op == Operation::Update)
    Stored = combine(Stored, read(Store, Address));
  const Value &Written = Pointers.addressOf(Store);
  for (const Target &At : Written.Targets)
    for (PlaceId Id : Pointers.placesAt(At, Store.Size)) {
      if (Pointers.covers(Written, Store.Size, Id))
        forget(Id);
      writeTo(At, Id, Stored);
    }
  return Stored;
}

void ConstantFlow::forget(PlaceId Id) {
  Current.Constant.reset(Id);
  Current.Exposed.reset(Id);
}

Knowledge ConstantFlow::evaluateOperands(const Expression &Code) {
  Knowledge Combined = Knowledge::Constant;
  for (const Expression &Operand : Code.Operands)
    Combined = combine(Combined, evaluate(Operand));
  return Combined;
}

Knowledge ConstantFlow::evaluateSummary(const Expression &Code) {
  Knowledge Best = Knowledge::Nothing;
  for (const Expression &Operand : Code.Operands)
    Best = std::max(Best, evaluate(Operand));
  return Best;
}

Knowledge ConstantFlow::choose(const Expression &, Knowledge Test, Knowledge,
                               Knowledge Most) {
  return Test == Knowledge::Nothing ? Most : combine(Test, Most);
}

Knowledge ConstantFlow::peekAt(const Expression &Code) {
  llvm::SaveAndRestore Keep(Current);
  return evaluate(Code);
}

Knowledge ConstantFlow::evaluate(const Expression &Code) {
  Knowledge Result = Knowledge::Constant;
  switch (Code.Op) {
  case Operation::Builtin:
    return Knowledge::Nothing;
  case Operation::Load:
    return read(Code, evaluate(Code.Operands[0]));
  case Operation::Store:
  case Operation::Update:
    return write(Code);
  case Operation::Declare: {
    const Variable &Declared = Analysis.kernel().Variables[Code.Id];
    for (PlaceId Id = Declared.FirstPlace; Id < Declared.EndPlace; ++Id)
      forget(Id);
    return Result;
  }
  case Operation::Call:
    runCall(Code.Id);
    return Result;
  case Operation::Sequence:
    for (const Expression &Operand : Code.Operands)
      Result = evaluate(Operand);
    return Result;
  case Operation::Choice: {
    Knowledge Test = evaluate(Code.Operands[0]);
    Knowledge Least = Result;
    either([&] { Result = evaluate(Code.Operands[1]); },
           [&] { Least = evaluate(Code.Operands[2]); });
    return choose(Code, Test, std::min(Least, Result), std::max(Least, Result));
  }
  default:
    Result =
        Code.Does & Summarized ? evaluateSummary(Code) : evaluateOperands(Code);
  }
  IsFolded |= (Code.Does & Approximate) != 0 && Result == Knowledge::Exposed;
  FoldsAny |= (Code.Does & Approximate) != 0 && Result != Knowledge::Nothing;
  if (Code.Does & Summarized)
    return std::max(Result, Knowledge::Constant);
  return (Code.Does & (Observable | ReadsThreadIndex | ReadsBlockIndex)) != 0
             ? Knowledge::Nothing
             : Result;
}

} // namespace ksplit::analysis

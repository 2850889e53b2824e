#include "frontend/lower/expressions/LibraryCalls.h"
#include "frontend/inline/Calls.h"
#include "frontend/inline/IndirectCalls.h"
#include "frontend/lower/Types.h"
#include "frontend/lower/expressions/Addresses.h"
#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/expressions/Initializers.h"
#include "frontend/lower/expressions/Intrinsics.h"
#include "frontend/lower/expressions/Values.h"
#include "frontend/lower/state/Refusals.h"
#include "frontend/lower/statements/Statements.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/Builtins.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

std::optional<Expression> lowerLibraryCall(Activation &Current,
                                           const CallExpr *Source,
                                           const FunctionDecl *Callee) {
  switch (Callee->getBuiltinID()) {
  case clang::Builtin::BImove:
  case clang::Builtin::BImove_if_noexcept:
  case clang::Builtin::BIforward:
  case clang::Builtin::BIas_const:
  case clang::Builtin::BIaddressof:
  case clang::Builtin::BI__addressof:
  case clang::Builtin::BI__builtin_addressof:
    return lowerAddress(Current, Source->getArg(0));
  default:
    break;
  }
  std::optional<Intrinsic> Meaning = classifyFunction(Callee);
  if (!Meaning)
    return std::nullopt;
  StringRef Name = Callee->getName();

  std::vector<Expression> Arguments;
  for (const Expr *Argument : Source->arguments())
    Arguments.push_back(lowerValue(Current, Argument));
  auto Pointee = [&](unsigned Index) {
    return Source->getArg(Index)->getType()->getPointeeType();
  };
  Expression Code = make(Operation::Intrinsic);
  switch (Meaning->Memory) {
  case MemoryUse::Loads:
    // An atomic's order and scope are constants.
    Arguments.resize(1);
    Code = makeAccess(Current.Context, Operation::Load, Pointee(0),
                      std::move(Arguments));
    break;
  case MemoryUse::Stores:
    Code = makeAccess(Current.Context, Operation::Store, Pointee(0),
                      std::move(Arguments));
    break;
  case MemoryUse::Updates:
    Code = makeAccess(Current.Context, Operation::Update, Pointee(0),
                      std::move(Arguments));
    Code.Id = static_cast<unsigned>(Meaning->Update);
    break;
  case MemoryUse::Copies:
  case MemoryUse::Fills: {
    uint64_t Bytes = Arguments[2].Value.value_or(0);
    Expression From = std::move(Arguments[1]);
    if (Meaning->Memory == MemoryUse::Copies) {
      From = Bytes ? makeOf(Operation::Load, Bytes, std::move(From))
                   : makeAnyAccess(std::move(From), false, 0);
      From.Does |= model::MakesPointer;
    } else {
      From = makeOf(Operation::Reduce, 0, std::move(From));
    }
    Expression Write = makeOf(Bytes ? Operation::Store : Operation::Update,
                              Bytes, Arguments[0], std::move(From));
    Code = makeOf(Operation::Sequence, 0, std::move(Arguments[2]),
                  std::move(Write), std::move(Arguments[0]));
    break;
  }
  default:
    for (auto [Index, Argument] : llvm::enumerate(Arguments)) {
      QualType Target = Pointee(Index);
      bool IsLiteral = Argument.Op == Operation::Constant;
      if (Target.isNull() || IsLiteral || Meaning->Memory == MemoryUse::None)
        Code.Operands.push_back(std::move(Argument));
      else if (Meaning->Memory == MemoryUse::Results &&
               !Target.isConstQualified())
        Code.Operands.push_back(
            makeOf(Operation::Store, sizeOf(Current.Context, Target),
                   std::move(Argument), make(Operation::Reduce)));
      else
        Code.Operands.push_back(
            makeAnyAccess(std::move(Argument),
                          Meaning->Memory != MemoryUse::LoadsAny &&
                              !Target.isConstQualified(),
                          Meaning->Does));
    }
    if (Meaning->Memory == MemoryUse::LoadsHidden ||
        Meaning->Memory == MemoryUse::UpdatesHidden)
      Code.Operands.push_back(makeAnyAccess(
          make(Operation::Reduce),
          Meaning->Memory == MemoryUse::UpdatesHidden && Name.contains("write"),
          0));
    if (Meaning->Memory == MemoryUse::UpdatesHidden && Name.contains("write"))
      Code.Operands.back().Text = "surface";
  }
  Code.Does |= Meaning->Does;
  Code.Text = Name;
  Code.Work =
      costOfMath(Name, Source->getNumArgs() &&
                           Source->getArg(0)->getType()->isSpecificBuiltinType(
                               BuiltinType::Double));
  if (Code.Work.Stall > 0 && !Name.ends_with("_rn") && Name != "sqrt" &&
      Name != "sqrtf")
    Code.Does |= model::Approximate;
  return Code;
}

Expression lowerSpecialForm(Activation &Current, const Expr *Source) {
  Expression Code = make(Operation::Intrinsic);
  if (const auto *Atomic = dyn_cast<AtomicExpr>(Source)) {
    Code.Does = model::Atomic;
    for (const Expr *Operand :
         ArrayRef(Atomic->getSubExprs(), Atomic->getNumSubExprs()))
      Code.Operands.push_back(
          Operand->getType()->isPointerType()
              ? makeAnyAccess(lowerValue(Current, Operand), true, model::Atomic)
              : lowerValue(Current, Operand));
    return Code;
  }
  if (const auto *Nested = dyn_cast<StmtExpr>(Source)) {
    // glibc's assert is one of these.
    model::Call Inner;
    Inner.Obstacle =
        problemAt(Current.Text, Source->getExprLoc(), Problem::Callee,
                  "the cut is inside an expression", "make it a statement");
    llvm::SaveAndRestore Enter(Current.IsVerbatim, true);
    llvm::SaveAndRestore NoBreaks(Current.Breaks, {});
    llvm::SaveAndRestore NoContinues(Current.Continues, {});
    llvm::SaveAndRestore Returns(Current.ForbidsReturn, true);
    Inner.Body = lowerBlock(Current, Nested->getSubStmt());
    auto AddMentions = [&](auto &Self, const Statement &Part) -> void {
      llvm::append_range(Current.Mentions, Part.Mentions);
      for (const Statement &Child : Part.Children)
        Self(Self, Child);
    };
    AddMentions(AddMentions, Inner.Body);
    Code = make(Operation::Call);
    Code.Id = Current.Model.Calls.size();
    Current.Model.Calls.push_back(std::move(Inner));
    if (Source->getType()->isPointerType())
      return refuseUnsupported(Current, Source->getExprLoc(),
                               "a pointer from ({ ... })");
    return Code;
  }
  Code.Does = model::Heap;
  Code.Text = "new";
  if (const auto *Delete = dyn_cast<CXXDeleteExpr>(Source)) {
    Expression Object = lowerValue(Current, Delete->getArgument());
    Code.Operands.push_back(lowerAnyDestruction(
        Current, Object, Delete->getDestroyedType(), Delete->getExprLoc()));
    Code.Operands.push_back(makeAnyAccess(std::move(Object), true, 0));
    return Code;
  }
  const auto *New = cast<CXXNewExpr>(Source);
  if (New->getOperatorNew()->isReservedGlobalPlacementOperator())
    Code = lowerValue(Current, New->getPlacementArg(0));
  else if (!New->getOperatorNew()->isReplaceableGlobalAllocationFunction())
    return refuseUnsupported(Current, Source->getExprLoc(),
                             "this operator new");
  Expression Pointer = addressOf(
      Current.Shared.Variables.addTemporary(Current.Context.VoidPtrTy));
  Expression Sequence =
      makeOf(Operation::Sequence, 0,
             makeOf(Operation::Store, PointerSize, Pointer, std::move(Code)));
  Pointer = makeOf(Operation::Load, PointerSize, std::move(Pointer));
  if (std::optional<const Expr *> Count = New->getArraySize())
    Sequence.Operands.push_back(lowerValue(Current, *Count));
  if (const Expr *Initializer = New->getInitializer())
    Sequence.Operands.push_back(lowerInitializer(
        Current, Pointer, Initializer->getType(), Initializer));
  Sequence.Operands.push_back(std::move(Pointer));
  return Sequence;
}

} // namespace ksplit::frontend

#include "frontend/lower/expressions/LibraryCalls.h"
#include "frontend/inline/Calls.h"
#include "frontend/lower/Types.h"
#include "frontend/lower/expressions/Addresses.h"
#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/expressions/Initializers.h"
#include "frontend/lower/expressions/Intrinsics.h"
#include "frontend/lower/expressions/Values.h"
#include "frontend/lower/state/Refusals.h"
#include "frontend/lower/statements/Statements.h"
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
  for (const Expr *Each : Source->arguments())
    Arguments.push_back(lowerValue(Current, Each));
  auto Pointee = [&](unsigned Index) {
    return Source->getArg(Index)->getType()->getPointeeType();
  };
  Expression Made = make(Operation::Intrinsic);
  switch (Meaning->Memory) {
  case MemoryUse::Loads:
    // An atomic's order and scope are constants.
    Arguments.resize(1);
    Made = makeAccess(Current.Context, Operation::Load, Pointee(0),
                      std::move(Arguments));
    break;
  case MemoryUse::Stores:
    Made = makeAccess(Current.Context, Operation::Store, Pointee(0),
                      std::move(Arguments));
    break;
  case MemoryUse::Updates:
    Made = makeAccess(Current.Context, Operation::Update, Pointee(0),
                      std::move(Arguments));
    Made.Id = static_cast<unsigned>(Meaning->Update);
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
    Made = makeOf(Operation::Sequence, 0, std::move(Arguments[2]),
                  std::move(Write), std::move(Arguments[0]));
    break;
  }
  default:
    for (auto [Index, Argument] : llvm::enumerate(Arguments)) {
      QualType Target = Pointee(Index);
      bool IsLiteral = Argument.Op == Operation::Constant;
      if (Target.isNull() || IsLiteral || Meaning->Memory == MemoryUse::None)
        Made.Operands.push_back(std::move(Argument));
      else if (Meaning->Memory == MemoryUse::Results &&
               !Target.isConstQualified())
        Made.Operands.push_back(
            makeOf(Operation::Store, sizeOf(Current.Context, Target),
                   std::move(Argument), make(Operation::Reduce)));
      else
        Made.Operands.push_back(
            makeAnyAccess(std::move(Argument),
                          Meaning->Memory != MemoryUse::LoadsAny &&
                              !Target.isConstQualified(),
                          Meaning->Does));
    }
    if (Meaning->Memory == MemoryUse::LoadsHidden ||
        Meaning->Memory == MemoryUse::UpdatesHidden)
      Made.Operands.push_back(makeAnyAccess(
          make(Operation::Reduce),
          Meaning->Memory == MemoryUse::UpdatesHidden && Name.contains("write"),
          0));
    if (Meaning->Memory == MemoryUse::UpdatesHidden && Name.contains("write"))
      Made.Operands.back().Text = "surface";
  }
  Made.Does |= Meaning->Does;
  Made.Text = Name;
  Made.Work =
      costOfMath(Name, Source->getNumArgs() &&
                           Source->getArg(0)->getType()->isSpecificBuiltinType(
                               BuiltinType::Double));
  if (Made.Work.Stall > 0 && !Name.ends_with("_rn") && Name != "sqrt" &&
      Name != "sqrtf")
    Made.Does |= model::Approximate;
  return Made;
}

Expression lowerSpecialForm(Activation &Current, const Expr *Source) {
  Expression Made = make(Operation::Intrinsic);
  if (const auto *Atomic = dyn_cast<AtomicExpr>(Source)) {
    Made.Does = model::Atomic;
    for (const Expr *Each :
         ArrayRef(Atomic->getSubExprs(), Atomic->getNumSubExprs()))
      Made.Operands.push_back(
          Each->getType()->isPointerType()
              ? makeAnyAccess(lowerValue(Current, Each), true, model::Atomic)
              : lowerValue(Current, Each));
    return Made;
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
    auto AddMentions = [&](auto &Self, const Statement &Each) -> void {
      llvm::append_range(Current.Mentions, Each.Mentions);
      for (const Statement &Child : Each.Children)
        Self(Self, Child);
    };
    AddMentions(AddMentions, Inner.Body);
    Made = make(Operation::Call);
    Made.Id = Current.Model.Calls.size();
    Current.Model.Calls.push_back(std::move(Inner));
    if (Source->getType()->isPointerType())
      return refuseUnsupported(Current, Source->getExprLoc(),
                               "a pointer from ({ ... })");
    return Made;
  }
  Made.Does = model::Heap;
  Made.Text = "new";
  if (const auto *Delete = dyn_cast<CXXDeleteExpr>(Source)) {
    Expression Object = lowerValue(Current, Delete->getArgument());
    Made.Operands.push_back(
        lowerDestruction(Current, Object, Delete->getDestroyedType()));
    Made.Operands.push_back(makeAnyAccess(std::move(Object), true, 0));
    return Made;
  }
  const auto *New = cast<CXXNewExpr>(Source);
  if (New->getOperatorNew()->isReservedGlobalPlacementOperator())
    Made = lowerValue(Current, New->getPlacementArg(0));
  else if (!New->getOperatorNew()->isReplaceableGlobalAllocationFunction())
    return refuseUnsupported(Current, Source->getExprLoc(),
                             "this operator new");
  Expression Pointer = addressOf(
      Current.Shared.Variables.addTemporary(Current.Context.VoidPtrTy));
  Expression All =
      makeOf(Operation::Sequence, 0,
             makeOf(Operation::Store, PointerSize, Pointer, std::move(Made)));
  Pointer = makeOf(Operation::Load, PointerSize, std::move(Pointer));
  if (std::optional<const Expr *> Count = New->getArraySize())
    All.Operands.push_back(lowerValue(Current, *Count));
  if (const Expr *Initializer = New->getInitializer())
    All.Operands.push_back(lowerInitializer(
        Current, Pointer, Initializer->getType(), Initializer));
  All.Operands.push_back(std::move(Pointer));
  return All;
}

} // namespace ksplit::frontend

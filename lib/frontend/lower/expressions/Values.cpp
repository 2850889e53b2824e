#include "frontend/lower/expressions/Values.h"
#include "frontend/inline/Calls.h"
#include "frontend/inline/Conditionals.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/Types.h"
#include "frontend/lower/expressions/Addresses.h"
#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/expressions/Intrinsics.h"
#include "frontend/lower/expressions/LibraryCalls.h"
#include "frontend/lower/state/Refusals.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

static model::Cost costOf(BinaryOperatorKind Op, QualType Type,
                          bool ByConstant) {
  bool IsDouble = Type->isSpecificBuiltinType(BuiltinType::Double);
  bool Divides = Op == BO_Div || Op == BO_Rem;
  if (Divides && Type->isRealFloatingType())
    return costOfMath("ddiv", IsDouble);
  if (Divides)
    return {ByConstant ? 3.0F : 20.0F, 0, 0};
  // A multiplication and an addition often fuse.
  constexpr float Fused = 0.6F;
  return {Fused, IsDouble ? Fused : 0, 0};
}

static model::Expression asOperator(model::Expression Code, StringRef Spelling,
                                    QualType Operands) {
  if (Code.Op != Operation::Constant &&
      Operands->isIntegralOrEnumerationType() &&
      !Operands->isSpecificBuiltinType(BuiltinType::Int128) &&
      !Operands->isSpecificBuiltinType(BuiltinType::UInt128)) {
    Code.IsOperator = true;
    Code.Text = Spelling;
  }
  return Code;
}

static bool isFloatOrDouble(QualType Type) {
  return Type->isSpecificBuiltinType(BuiltinType::Float) ||
         Type->isSpecificBuiltinType(BuiltinType::Double);
}

static model::Expression asRealOperator(model::Expression Code,
                                        StringRef Spelling, QualType Operands) {
  if (Code.Op != Operation::Constant && isFloatOrDouble(Operands)) {
    Code.IsRealOperator = true;
    Code.Text = Spelling;
  }
  return Code;
}

static unsigned orderingsOf(BinaryOperatorKind Op) {
  auto IsOneOf = [&](auto... Kinds) { return ((Op == Kinds) || ...); };
  return (IsOneOf(BO_LT, BO_LE, BO_NE) ? model::Less : 0U) |
         (IsOneOf(BO_EQ, BO_LE, BO_GE) ? model::Equal : 0U) |
         (IsOneOf(BO_GT, BO_GE, BO_NE) ? model::Greater : 0U);
}

static Expression makeArithmetic(const ASTContext &Context, Operation Op,
                                 const Expr *Source,
                                 std::vector<Expression> Operands,
                                 model::Cost Work) {
  if (llvm::all_of(Operands, [](const Expression &Operand) {
        return Operand.Op == Operation::Constant;
      }))
    return constantOf(Source, Context);
  Expression Code = make(Op, std::move(Operands));
  QualType Type = Source->getType();
  noteInteger(Context, Type, Code);
  if (Code.Bits == 0 && !Type->isPointerType())
    Code.Op = Operation::Reduce;
  Code.Work = Work;
  return Code;
}

Expression lowerGuarded(Activation &Current,
                        llvm::function_ref<Expression()> Lower) {
  llvm::SaveAndRestore<const char *> Enter(
      Current.Within.Trap,
      "after a comma, or behind a ?:, && or || that is in a macro, stands for "
      "a variable or has a temporary with a destructor");
  return Lower();
}

Expression lowerChoice(Activation &Current,
                       const AbstractConditionalOperator *Source,
                       llvm::function_ref<Expression(const Expr *)> Arm) {
  if (const auto *Short = dyn_cast<BinaryConditionalOperator>(Source))
    Current.Opaque[Short->getOpaqueValue()] = lowerGuarded(
        Current, [&] { return lowerEffects(Current, Short->getCommon()); });
  Expression Test = lowerValue(Current, Source->getCond());
  if (Test.Op == Operation::Constant && Test.Value)
    return lowerGuarded(Current, [&] {
      return Arm(*Test.Value ? Source->getTrueExpr() : Source->getFalseExpr());
    });
  Expression Code = makeOf(Operation::Choice, 0, std::move(Test));
  for (const Expr *ArmValue : {Source->getTrueExpr(), Source->getFalseExpr()})
    Code.Operands.push_back(
        lowerGuarded(Current, [&] { return Arm(ArmValue); }));
  Code.Work.Instructions = 1;
  return Code;
}

std::optional<Expression> lowerAssignment(Activation &Current,
                                          const Expr *Source) {
  const Expr *Target = nullptr;
  std::vector<Expression> Operands(2);
  Operation Op = Operation::Update;
  model::Cost Work{1, 0, 0};
  StringRef Spelling;
  if (const auto *Unary = dyn_cast<UnaryOperator>(Source);
      Unary && Unary->isIncrementDecrementOp()) {
    Target = Unary->getSubExpr();
    Operands[1] = integer(1);
    Spelling = Unary->isIncrementOp() ? "+=" : "-=";
  } else if (const auto *Binary = dyn_cast<BinaryOperator>(Source);
             Binary && Binary->isAssignmentOp()) {
    Target = Binary->getLHS();
    Operands[1] = lowerValue(Current, Binary->getRHS());
    Spelling = Binary->getOpcodeStr();
    Work = {};
    if (Binary->isCompoundAssignmentOp())
      Work = costOf(
          BinaryOperator::getOpForCompoundAssignment(Binary->getOpcode()),
          Target->getType(), Operands[1].Op == Operation::Constant);
    else if (!Target->refersToBitField())
      Op = Operation::Store;
  } else {
    return std::nullopt;
  }
  Operands[0] = lowerAddress(Current, Target);
  Expression Code =
      makeAccess(Current.Context, Op, Target->getType(), std::move(Operands));
  Code.Work = Work;
  if (Op == Operation::Update && !Target->refersToBitField())
    Code.Text = Spelling;
  return Code;
}

static Expression lowerBinary(Activation &Current,
                              const BinaryOperator *Source) {
  const Expr *Left = Source->getLHS();
  const Expr *Right = Source->getRHS();
  if (Source->isCommaOp()) {
    Expression First = lowerEffects(Current, Left);
    return makeOf(
        Operation::Sequence, 0, std::move(First),
        lowerGuarded(Current, [&] { return lowerEffects(Current, Right); }));
  }
  if (Source->isLogicalOp()) {
    Expression First = lowerValue(Current, Left);
    if (First.Op == Operation::Constant && First.Value &&
        (*First.Value != 0) == (Source->getOpcode() == BO_LOr))
      return constantOf(Source, Current.Context);
    Expression Second =
        lowerGuarded(Current, [&] { return lowerValue(Current, Right); });
    if (First.Op == Operation::Constant && Second.Op == Operation::Constant)
      return constantOf(Source, Current.Context);
    return asOperator(makeOf(Operation::Choice, 0, std::move(First),
                             std::move(Second), make(Operation::Constant)),
                      Source->getOpcodeStr(), Left->getType());
  }
  if (Source->isAdditiveOp() && Source->getType()->isPointerType()) {
    if (!Left->getType()->isPointerType())
      std::swap(Left, Right);
    return elementAddress(Current, lowerValue(Current, Left), Right,
                          Source->getType()->getPointeeType(),
                          Source->getOpcode() == BO_Add ? 1 : -1);
  }
  if (Source->isPtrMemOp())
    return refuseUnsupported(Current, Source->getExprLoc(),
                             "a pointer to a member");

  std::vector<Expression> Operands;
  Operands.push_back(lowerValue(Current, Left));
  if (Source->isEqualityOp() && Left->getType()->isPointerType() &&
      Right->IgnoreParenImpCasts()->isNullPointerConstant(
          Current.Context, Expr::NPC_ValueDependentIsNotNull))
    return asOperator(makeArithmetic(Current.Context, Operation::Reduce, Source,
                                     std::move(Operands), {1, 0, 0}),
                      Source->getOpcode() == BO_NE ? "nonnull" : "null",
                      Source->getType());
  Operands.push_back(lowerValue(Current, Right));
  Operation Op = Operation::Compute;
  if (Source->isComparisonOp() || Left->getType()->isPointerType()) {
    Op = Operation::Reduce;
  } else if (Source->isAdditiveOp()) {
    Op = Source->getOpcode() == BO_Add ? Operation::Add : Operation::Subtract;
  } else if (Source->getOpcode() == BO_Mul) {
    Op = Operation::Multiply;
  }
  model::Cost Work = costOf(Source->getOpcode(), Left->getType(),
                            Operands[1].Op == Operation::Constant);
  Expression Code =
      makeArithmetic(Current.Context, Op, Source, std::move(Operands), Work);
  if (Code.Op == Operation::Reduce)
    Code.Id = orderingsOf(Source->getOpcode());
  Code.IsProduct = Op == Operation::Multiply && Code.Op == Operation::Reduce;
  if (Source->isRelationalOp() || Source->isEqualityOp())
    Code = asRealOperator(std::move(Code), Source->getOpcodeStr(),
                          Left->getType());
  return asOperator(std::move(Code), Source->getOpcodeStr(), Left->getType());
}

Expression lowerEffects(Activation &Current, const Expr *Source) {
  Source = unwrap(Source);
  if (std::optional<Expression> Change = lowerAssignment(Current, Source))
    return std::move(*Change);
  if (const auto *Called = dyn_cast<CallExpr>(Source))
    return lowerCall(Current, Called);
  if (const auto *Binary = dyn_cast<BinaryOperator>(Source);
      Binary && Binary->isCommaOp())
    return lowerBinary(Current, Binary);
  if (Source->isPRValue())
    return lowerValue(Current, Source);
  std::optional<Expression> Branch =
      lowerAsCall(Current, Source, Current.Context.VoidTy);
  return Branch ? std::move(*Branch) : lowerAddress(Current, Source);
}

static Expression lowerCast(Activation &Current, const CastExpr *Source) {
  const Expr *Operand = Source->getSubExpr();
  auto Convert = [&](Operation Op, float Instructions) {
    std::vector<Expression> Operands;
    Operands.push_back(lowerValue(Current, Operand));
    return makeArithmetic(Current.Context, Op, Source, std::move(Operands),
                          {Instructions, 0, 0});
  };
  switch (Source->getCastKind()) {
  case CK_LValueToRValue:
  case CK_LValueToRValueBitCast:
    return lowerLoad(Current, Operand);
  case CK_ArrayToPointerDecay: {
    // Code walks from one row of an array into the next, but not out of it.
    Expression Start = lowerAddress(Current, Operand);
    if (!isa<MemberExpr>(unwrap(Operand)))
      return Start;
    return makeOf(Operation::Narrow,
                  sizeOf(Current.Context, Operand->getType()),
                  std::move(Start));
  }
  case CK_FunctionToPointerDecay:
    return lowerAddress(Current, Operand);
  case CK_BuiltinFnToFnPtr:
  case CK_NullToPointer:
    return make(Operation::Constant);
  case CK_ToVoid:
    return lowerEffects(Current, Operand);
  case CK_BitCast:
    return lowerValue(Current, Operand);
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived:
    return baseAddress(Current.Context, Source, lowerValue(Current, Operand));
  case CK_IntegralCast:
    return Convert(Operation::Convert, 0);
  case CK_PointerToIntegral:
    return Convert(Operation::Compute, 0);
  case CK_IntegralToPointer: {
    Expression Code =
        makeOf(Operation::Compute, 0, lowerValue(Current, Operand));
    Code.Does = model::MakesPointer;
    return Code;
  }
  case CK_IntegralToBoolean:
    return asOperator(Convert(Operation::Reduce, 1), "bool",
                      Operand->getType());
  case CK_PointerToBoolean:
    return asOperator(Convert(Operation::Reduce, 1), "nonnull",
                      Source->getType());
  case CK_FloatingToBoolean:
    return asRealOperator(Convert(Operation::Reduce, 1), "bool",
                          Operand->getType());
  case CK_FloatingCast:
    if (Source->getType()->isSpecificBuiltinType(BuiltinType::Double))
      return asRealOperator(Convert(Operation::Reduce, 1), "double",
                            Operand->getType());
    [[fallthrough]];
  default:
    return Convert(Operation::Reduce, 1);
  }
}

static Expression lowerUnwrapped(Activation &Current, const Expr *Source) {
  llvm::SaveAndRestore Descend(Current.Shared.Size.OperandDepth,
                               Current.Shared.Size.OperandDepth + 1);
  if (Current.Shared.Size.isExceeded(Current, Source->getExprLoc()))
    return make(Operation::Reduce);
  if (Source->containsErrors())
    return refuseUnsupported(Current, Source->getExprLoc(),
                             "code that Clang cannot read");
  if (Source->isGLValue())
    return lowerLoad(Current, Source);
  if (const auto *Called = dyn_cast<CallExpr>(Source))
    return lowerCall(Current, Called);
  if (std::optional<Expression> Branch =
          lowerAsCall(Current, Source, Source->getType()))
    return std::move(*Branch);
  if (Source->getType()->isRecordType() || Source->getType()->isArrayType()) {
    std::vector<Expression> Operands;
    Operands.push_back(lowerAddress(Current, Source));
    return makeAccess(Current.Context, Operation::Load, Source->getType(),
                      std::move(Operands));
  }
  if (const auto *Cast = dyn_cast<CastExpr>(Source))
    return lowerCast(Current, Cast);
  if (std::optional<Expression> Change = lowerAssignment(Current, Source))
    return std::move(*Change);
  if (const auto *Binary = dyn_cast<BinaryOperator>(Source))
    return lowerBinary(Current, Binary);
  if (const auto *Unary = dyn_cast<UnaryOperator>(Source)) {
    if (Unary->getOpcode() == UO_AddrOf)
      return lowerAddress(Current, Unary->getSubExpr());
    std::vector<Expression> Operands;
    if (Unary->getOpcode() == UO_Minus)
      Operands.push_back(integer(0));
    Operands.push_back(lowerValue(Current, Unary->getSubExpr()));
    Operation Op =
        Operands.size() == 2 ? Operation::Subtract : Operation::Compute;
    return asOperator(
        makeArithmetic(Current.Context, Op, Source, std::move(Operands), {}),
        UnaryOperator::getOpcodeStr(Unary->getOpcode()),
        Unary->getSubExpr()->getType());
  }
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(Source))
    return lowerChoice(Current, Choice, [&](const Expr *Arm) {
      return lowerValue(Current, Arm);
    });
  if (isa<CXXThisExpr>(Source))
    return thisPointer(Current, Source);
  if (const auto *Shared = dyn_cast<OpaqueValueExpr>(Source))
    return Current.Opaque.contains(Shared)
               ? Current.Opaque[Shared]
               : lowerValue(Current, Shared->getSourceExpr());
  if (const auto *List = dyn_cast<InitListExpr>(Source))
    return List->getNumInits() ? lowerValue(Current, List->getInit(0))
                               : constantOf(Source, Current.Context);
  if (isa<ArrayInitIndexExpr>(Source))
    return make(Operation::Reduce);
  if (isa<CXXNewExpr, CXXDeleteExpr, StmtExpr, AtomicExpr>(Source))
    return lowerSpecialForm(Current, Source);
  if (isa<CXXPseudoDestructorExpr, SourceLocExpr>(Source) ||
      Source->isEvaluatable(Current.Context))
    return constantOf(Source, Current.Context);
  return refuseUnsupported(Current, Source->getExprLoc(), "this expression");
}

Expression lowerValue(Activation &Current, const Expr *Source) {
  Source = unwrap(Source);
  Expression Code = lowerUnwrapped(Current, Source);
  if (auto Term = Current.Terms.find(Source); Term != Current.Terms.end())
    Code.Term = Term->second;
  return Code;
}

} // namespace ksplit::frontend

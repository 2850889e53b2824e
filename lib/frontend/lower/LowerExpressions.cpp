// Expressions, as values.
#include "frontend/lower/Lowering.h"
#include <charconv>

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

model::Expression make(Operation Op, std::vector<model::Expression> Operands,
                       uint64_t Size) {
  model::Expression Made;
  Made.Op = Op;
  Made.Operands = std::move(Operands);
  Made.Size = Size;
  return Made;
}

model::Expression integer(int64_t Value) {
  model::Expression Made;
  Made.Value = Value;
  return Made;
}

model::Expression addressOf(model::VariableId Variable) {
  model::Expression Made = make(Operation::Address);
  Made.Id = Variable;
  return Made;
}

model::Expression offsetBy(model::Expression Base, int64_t Bytes) {
  if (Bytes == 0)
    return Base;
  return makeOf(Operation::Offset, 0, std::move(Base), integer(Bytes));
}

namespace {

model::Cost costOf(BinaryOperatorKind Op, QualType Type, bool ByConstant) {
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

void noteInteger(const ASTContext &Context, QualType Type,
                 model::Expression &Out) {
  if (!Type->isIntegralOrEnumerationType())
    return;
  Out.Bits = std::min<uint64_t>(Context.getTypeSize(Type), 64);
  Out.Signed = Type->isSignedIntegerOrEnumerationType();
}

model::Expression asOperator(model::Expression Made, StringRef Spelling,
                             QualType Operands) {
  if (Made.Op != Operation::Constant &&
      Operands->isIntegralOrEnumerationType() &&
      !Operands->isSpecificBuiltinType(BuiltinType::Int128) &&
      !Operands->isSpecificBuiltinType(BuiltinType::UInt128)) {
    Made.IsOperator = true;
    Made.Text = Spelling;
  }
  return Made;
}

unsigned orderingsOf(BinaryOperatorKind Op) {
  auto IsOneOf = [&](auto... Kinds) { return ((Op == Kinds) || ...); };
  return (IsOneOf(BO_LT, BO_LE, BO_NE) ? model::Less : 0U) |
         (IsOneOf(BO_EQ, BO_LE, BO_GE) ? model::Equal : 0U) |
         (IsOneOf(BO_GT, BO_GE, BO_NE) ? model::Greater : 0U);
}

} // namespace

model::Expression constantOf(const Expr *Source, const ASTContext &Context) {
  model::Expression Made;
  Expr::EvalResult Folded;
  if (Source->isValueDependent() || !Source->EvaluateAsRValue(Folded, Context))
    return Made;
  QualType Type = Source->getType();
  if (Folded.Val.isInt() && Folded.Val.getInt().getBitWidth() <= 64) {
    const llvm::APSInt &Number = Folded.Val.getInt();
    Made.Value = Number.isSigned()
                     ? Number.getSExtValue()
                     : static_cast<int64_t>(Number.getZExtValue());
    noteInteger(Context, Type, Made);
    if (Type->isBooleanType())
      Made.Text = Number.isZero() ? "false" : "true";
    else if (!Type->isEnumeralType() && !Number.isMinSignedValue())
      Made.Text = llvm::toString(Number, 10) + (Number.isSigned() ? "" : "u");
  } else if (Folded.Val.isFloat() && Folded.Val.getFloat().isFinite()) {
    bool IsSingle = Type->isSpecificBuiltinType(BuiltinType::Float);
    double Number = Folded.Val.getFloat().convertToDouble();
    std::array<char, 32> Digits{};
    if (IsSingle)
      std::to_chars(Digits.begin(), Digits.end(), static_cast<float>(Number));
    else
      std::to_chars(Digits.begin(), Digits.end(), Number);
    Made.Text = Digits.data();
    if (Made.Text.find_first_of(".e") == std::string::npos)
      Made.Text += ".0";
    Made.Text += IsSingle ? "f" : "";
  }
  return Made;
}

model::Expression Lowering::arithmetic(Operation Op, const Expr *Source,
                                       std::vector<Expression> Operands,
                                       model::Cost Work) {
  if (llvm::all_of(Operands, [](const Expression &Each) {
        return Each.Op == Operation::Constant;
      }))
    return constant(Source);
  Expression Made = make(Op, std::move(Operands));
  QualType Type = Source->getType();
  noteInteger(Context, Type, Made);
  if (Made.Bits == 0 && !Type->isPointerType())
    Made.Op = Operation::Reduce;
  Made.Work = Work;
  return Made;
}

model::Expression Lowering::access(Operation Op, QualType Type,
                                   std::vector<Expression> Operands) {
  Expression Made = make(Op, std::move(Operands), sizeOf(Context, Type));
  noteInteger(Context, Type, Made);
  if (Type.isVolatileQualified())
    Made.Does = model::Volatile;
  if (Op != Operation::Store && !Type->isArithmeticType())
    Made.Does |= model::MakesPointer;
  return Made;
}

model::Expression Lowering::guarded(llvm::function_ref<Expression()> Lower) {
  llvm::SaveAndRestore<const char *> Enter(
      Current->Within.Trap,
      "after a comma, or behind a ?:, && or || that is in a macro, stands for "
      "a variable or has a temporary with a destructor");
  return Lower();
}

model::Expression
Lowering::choose(const AbstractConditionalOperator *Source,
                 llvm::function_ref<Expression(const Expr *)> Arm) {
  if (const auto *Short = dyn_cast<BinaryConditionalOperator>(Source))
    Opaque[Short->getOpaqueValue()] =
        guarded([&] { return evaluate(Short->getCommon()); });
  Expression Test = value(Source->getCond());
  if (Test.Op == Operation::Constant && Test.Value)
    return guarded([&] {
      return Arm(*Test.Value ? Source->getTrueExpr() : Source->getFalseExpr());
    });
  Expression Made = makeOf(Operation::Choice, 0, std::move(Test));
  for (const Expr *Each : {Source->getTrueExpr(), Source->getFalseExpr()})
    Made.Operands.push_back(guarded([&] { return Arm(Each); }));
  Made.Work.Instructions = 1;
  return Made;
}

/// An assignment or an increment, with the new value as its own.
std::optional<model::Expression> Lowering::modify(const Expr *Source) {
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
    Operands[1] = value(Binary->getRHS());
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
  Operands[0] = address(Target);
  Expression Made = access(Op, Target->getType(), std::move(Operands));
  Made.Work = Work;
  if (Op == Operation::Update && !Target->refersToBitField())
    Made.Text = Spelling;
  return Made;
}

model::Expression Lowering::evaluate(const Expr *Source) {
  Source = unwrap(Source);
  if (std::optional<Expression> Change = modify(Source))
    return std::move(*Change);
  if (const auto *Called = dyn_cast<CallExpr>(Source))
    return call(Called);
  if (const auto *Binary = dyn_cast<BinaryOperator>(Source);
      Binary && Binary->isCommaOp())
    return binaryValue(Binary);
  if (Source->isPRValue())
    return value(Source);
  std::optional<Expression> Branch = conditionalCall(Source, Context.VoidTy);
  return Branch ? std::move(*Branch) : address(Source);
}

model::Expression Lowering::castValue(const CastExpr *Source) {
  const Expr *Operand = Source->getSubExpr();
  auto Convert = [&](Operation Op, float Instructions) {
    std::vector<Expression> Operands;
    Operands.push_back(value(Operand));
    return arithmetic(Op, Source, std::move(Operands), {Instructions, 0, 0});
  };
  switch (Source->getCastKind()) {
  case CK_LValueToRValue:
  case CK_LValueToRValueBitCast:
    return load(Operand);
  case CK_ArrayToPointerDecay: {
    // Code walks from one row of an array into the next, but not out of it.
    Expression Start = address(Operand);
    if (!isa<MemberExpr>(unwrap(Operand)))
      return Start;
    return makeOf(Operation::Narrow, sizeOf(Context, Operand->getType()),
                  std::move(Start));
  }
  case CK_FunctionToPointerDecay:
  case CK_BuiltinFnToFnPtr:
  case CK_NullToPointer:
    return make(Operation::Constant);
  case CK_ToVoid:
    return evaluate(Operand);
  case CK_BitCast:
    return value(Operand);
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived:
    return baseAddress(Source, value(Operand));
  case CK_IntegralCast:
    return Convert(Operation::Convert, 0);
  case CK_PointerToIntegral:
    return Convert(Operation::Compute, 0);
  case CK_IntegralToPointer: {
    Expression Made = makeOf(Operation::Compute, 0, value(Operand));
    Made.Does = model::MakesPointer;
    return Made;
  }
  case CK_IntegralToBoolean:
    return asOperator(Convert(Operation::Reduce, 1), "bool",
                      Operand->getType());
  case CK_PointerToBoolean:
    return asOperator(Convert(Operation::Reduce, 1), "nonnull",
                      Source->getType());
  default:
    return Convert(Operation::Reduce, 1);
  }
}

model::Expression Lowering::binaryValue(const BinaryOperator *Source) {
  const Expr *Left = Source->getLHS();
  const Expr *Right = Source->getRHS();
  if (Source->isCommaOp()) {
    Expression First = evaluate(Left);
    return makeOf(Operation::Sequence, 0, std::move(First),
                  guarded([&] { return evaluate(Right); }));
  }
  if (Source->isLogicalOp()) {
    Expression First = value(Left);
    if (First.Op == Operation::Constant && First.Value &&
        (*First.Value != 0) == (Source->getOpcode() == BO_LOr))
      return constant(Source);
    Expression Second = guarded([&] { return value(Right); });
    if (First.Op == Operation::Constant && Second.Op == Operation::Constant)
      return constant(Source);
    return asOperator(makeOf(Operation::Choice, 0, std::move(First),
                             std::move(Second), make(Operation::Constant)),
                      Source->getOpcodeStr(), Left->getType());
  }
  if (Source->isAdditiveOp() && Source->getType()->isPointerType()) {
    if (!Left->getType()->isPointerType())
      std::swap(Left, Right);
    return element(value(Left), Right, Source->getType()->getPointeeType(),
                   Source->getOpcode() == BO_Add ? 1 : -1);
  }
  if (Source->isPtrMemOp())
    return unsupported(Source->getExprLoc(), "a pointer to a member");

  std::vector<Expression> Operands;
  Operands.push_back(value(Left));
  if (Source->isEqualityOp() && Left->getType()->isPointerType() &&
      Right->IgnoreParenImpCasts()->isNullPointerConstant(
          Context, Expr::NPC_ValueDependentIsNotNull))
    return asOperator(
        arithmetic(Operation::Reduce, Source, std::move(Operands), {1, 0, 0}),
        Source->getOpcode() == BO_NE ? "nonnull" : "null", Source->getType());
  Operands.push_back(value(Right));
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
  Expression Made = arithmetic(Op, Source, std::move(Operands), Work);
  if (Made.Op == Operation::Reduce)
    Made.Id = orderingsOf(Source->getOpcode());
  Made.IsProduct = Op == Operation::Multiply && Made.Op == Operation::Reduce;
  return asOperator(std::move(Made), Source->getOpcodeStr(), Left->getType());
}

model::Expression Lowering::value(const Expr *Source) {
  Source = unwrap(Source);
  llvm::SaveAndRestore Descend(OperandDepth, OperandDepth + 1);
  if (exceedsLimits(Source->getExprLoc()))
    return make(Operation::Reduce);
  if (Source->containsErrors())
    return unsupported(Source->getExprLoc(), "code that Clang cannot read");
  if (Source->isGLValue())
    return load(Source);
  if (const auto *Called = dyn_cast<CallExpr>(Source))
    return call(Called);
  if (std::optional<Expression> Branch =
          conditionalCall(Source, Source->getType()))
    return std::move(*Branch);
  if (Source->getType()->isRecordType() || Source->getType()->isArrayType()) {
    std::vector<Expression> Operands;
    Operands.push_back(address(Source));
    return access(Operation::Load, Source->getType(), std::move(Operands));
  }
  if (const auto *Cast = dyn_cast<CastExpr>(Source))
    return castValue(Cast);
  if (std::optional<Expression> Change = modify(Source))
    return std::move(*Change);
  if (const auto *Binary = dyn_cast<BinaryOperator>(Source))
    return binaryValue(Binary);
  if (const auto *Unary = dyn_cast<UnaryOperator>(Source)) {
    if (Unary->getOpcode() == UO_AddrOf)
      return address(Unary->getSubExpr());
    std::vector<Expression> Operands;
    if (Unary->getOpcode() == UO_Minus)
      Operands.push_back(integer(0));
    Operands.push_back(value(Unary->getSubExpr()));
    Operation Op =
        Operands.size() == 2 ? Operation::Subtract : Operation::Compute;
    return asOperator(arithmetic(Op, Source, std::move(Operands), {}),
                      UnaryOperator::getOpcodeStr(Unary->getOpcode()),
                      Unary->getSubExpr()->getType());
  }
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(Source))
    return choose(Choice, [&](const Expr *Arm) { return value(Arm); });
  if (isa<CXXThisExpr>(Source))
    return thisPointer(Source);
  if (const auto *Shared = dyn_cast<OpaqueValueExpr>(Source))
    return Opaque.contains(Shared) ? Opaque[Shared]
                                   : value(Shared->getSourceExpr());
  if (const auto *List = dyn_cast<InitListExpr>(Source))
    return List->getNumInits() ? value(List->getInit(0)) : constant(Source);
  if (isa<ArrayInitIndexExpr>(Source))
    return make(Operation::Reduce);
  if (isa<CXXNewExpr, CXXDeleteExpr, StmtExpr, AtomicExpr>(Source))
    return specialForm(Source);
  if (isa<CXXPseudoDestructorExpr, SourceLocExpr>(Source) ||
      Source->isEvaluatable(Context))
    return constant(Source);
  return unsupported(Source->getExprLoc(), "this expression");
}

} // namespace ksplit::frontend

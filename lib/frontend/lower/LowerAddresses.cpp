// Expressions that name an object: where it is, and loading it.
#include "frontend/lower/Lowering.h"
#include "clang/AST/RecordLayout.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

namespace {

/// Which of threadIdx, blockIdx, blockDim and gridDim this is.
std::optional<unsigned> builtinOf(const Expr *Source) {
  const auto *Name = dyn_cast<DeclRefExpr>(unwrap(Source));
  if (!Name || !Name->getDecl()->getIdentifier() ||
      !Name->getDecl()->getDeclContext()->isTranslationUnit())
    return std::nullopt;
  const auto *Found = llvm::find(model::BuiltinNames,
                                 std::string_view(Name->getDecl()->getName()));
  if (Found == model::BuiltinNames.end())
    return std::nullopt;
  return Found - model::BuiltinNames.begin();
}

} // namespace

model::Expression Lowering::builtin(const Expr *Source, unsigned Which,
                                    unsigned Axis) {
  model::Expression Made = make(Operation::Builtin);
  Made.Id = Which * 3 + Axis;
  Made.Bits = 32;
  Made.Does = Which % 2 ? model::ReadsBlockIndex : model::ReadsThreadIndex;
  // A stage's local cannot stand in for `::blockIdx`, nor for one in a default
  // argument or a member's initializer. A callee's gets the `::` if a caller
  // hides it.
  const SourceManager &Sources = Text.sources();
  const Stmt *Own = Current->Function->getBody();
  CharSourceRange Body =
      Sources.getExpansionRange(Own ? Own->getSourceRange() : SourceRange());
  if (cast<DeclRefExpr>(unwrap(Source))->hasQualifier() || Body.isInvalid() ||
      isShadowed(model::BuiltinNames[Which], Current->Caller) ||
      !Sources.isPointWithin(
          Sources.getExpansionLoc(unwrap(Source)->getExprLoc()),
          Body.getBegin(), Body.getEnd()))
    Made.Op = Operation::Intrinsic;
  return Made;
}

int64_t Lowering::offsetOf(const FieldDecl *Field) const {
  return Field->getParent()->isInvalidDecl()
             ? 0
             : static_cast<int64_t>(Context.getFieldOffset(Field) / 8);
}

model::Expression Lowering::element(Expression Base, const Expr *Index,
                                    QualType Element, int Direction) {
  int64_t Scale =
      static_cast<int64_t>(std::max<uint64_t>(sizeOf(Context, Element), 1)) *
      Direction;
  Expression Count = value(Index);
  if (Count.Op == Operation::Constant && Count.Value)
    return offsetBy(
        std::move(Base),
        static_cast<int64_t>(static_cast<uint64_t>(*Count.Value) * Scale));
  return makeOf(
      Operation::Offset, 0, std::move(Base),
      makeOf(Operation::Multiply, 0, std::move(Count), integer(Scale)));
}

model::Expression Lowering::baseAddress(const CastExpr *Source,
                                        Expression Object) {
  bool ToBase = Source->getCastKind() != CK_BaseToDerived;
  QualType Derived =
      ToBase ? Source->getSubExpr()->getType() : Source->getType();
  const CXXRecordDecl *Class = Derived->isPointerType()
                                   ? Derived->getPointeeCXXRecordDecl()
                                   : Derived->getAsCXXRecordDecl();
  int64_t Bytes = 0;
  for (const CXXBaseSpecifier *Step : Source->path()) {
    if (Step->isVirtual())
      return makeOf(Operation::Offset, 0, std::move(Object),
                    make(Operation::Reduce));
    const CXXRecordDecl *Base = Step->getType()->getAsCXXRecordDecl();
    Bytes += Context.getASTRecordLayout(Class)
                 .getBaseClassOffset(Base)
                 .getQuantity();
    Class = Base;
  }
  return offsetBy(std::move(Object), ToBase ? Bytes : -Bytes);
}

model::Expression Lowering::memberAddress(const MemberExpr *Source) {
  const auto *Field = dyn_cast<FieldDecl>(Source->getMemberDecl());
  if (!Field)
    return makeOf(Operation::Sequence, 0, evaluate(Source->getBase()),
                  variableAddress(Source->getMemberDecl()));
  Expression At = offsetBy(Source->isArrow() ? value(Source->getBase())
                                             : address(Source->getBase()),
                           offsetOf(Field));
  if (!Field->getType()->isReferenceType())
    return At;
  return access(Operation::Load, Field->getType(), {std::move(At)});
}

model::Expression Lowering::address(const Expr *Source) {
  Source = unwrap(Source);
  const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(Source);
  if (Temporary)
    Source = Temporary->getSubExpr();
  std::optional<unsigned> Builtin = builtinOf(Source);
  if (Source->isPRValue() || Builtin) {
    QualType Type = Source->getType();
    Expression Object = addressOf(addTemporary(Type));
    Out->Variables[Object.Id].IsExtended =
        Temporary && Temporary->getExtendingDecl();
    Expression All = make(Operation::Sequence);
    for (unsigned Axis = 0; Builtin && Axis < 3; ++Axis)
      All.Operands.push_back(makeOf(Operation::Store, 4,
                                    offsetBy(Object, int64_t{4} * Axis),
                                    builtin(Source, *Builtin, Axis)));
    if (!Builtin)
      All.Operands.push_back(initialize(Object, Type, Source));
    All.Operands.push_back(std::move(Object));
    return All;
  }
  if (const auto *Name = dyn_cast<DeclRefExpr>(Source))
    return variableAddress(Name->getDecl());
  if (const auto *Member = dyn_cast<MemberExpr>(Source))
    return memberAddress(Member);
  if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Source))
    return element(value(Subscript->getBase()), Subscript->getIdx(),
                   Subscript->getType());
  if (const auto *Called = dyn_cast<CallExpr>(Source))
    return call(Called);
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(Source))
    return choose(Choice, [&](const Expr *Arm) { return address(Arm); });
  if (const auto *Literal = dyn_cast<CompoundLiteralExpr>(Source))
    return address(Literal->getInitializer());
  if (const auto *Shared = dyn_cast<OpaqueValueExpr>(Source))
    return Opaque.contains(Shared) ? Opaque[Shared]
                                   : address(Shared->getSourceExpr());
  if (isa<StringLiteral, PredefinedExpr>(Source))
    return make(Operation::Constant);
  if (const auto *Cast = dyn_cast<CastExpr>(Source))
    return Cast->path_empty() ? address(Cast->getSubExpr())
                              : baseAddress(Cast, address(Cast->getSubExpr()));
  const auto *Unary = dyn_cast<UnaryOperator>(Source);
  const auto *Binary = dyn_cast<BinaryOperator>(Source);
  if (Unary && Unary->getOpcode() == UO_Deref)
    return value(Unary->getSubExpr());
  if (Binary && Binary->isCommaOp())
    return makeOf(Operation::Sequence, 0, evaluate(Binary->getLHS()),
                  guarded([&] { return address(Binary->getRHS()); }));
  if (std::optional<Expression> Change = modify(Source)) {
    Expression Target = Change->Operands[0];
    return makeOf(Operation::Sequence, 0, std::move(*Change),
                  std::move(Target));
  }
  return unsupported(Source->getExprLoc(), "this expression");
}

model::Expression Lowering::load(const Expr *Source) {
  Source = unwrap(Source);
  if (Source->isPRValue())
    return value(Source);
  if (std::optional<Expression> Change = modify(Source))
    return std::move(*Change);
  if (std::optional<Expression> Branch =
          conditionalCall(Source, Source->getType()))
    return std::move(*Branch);
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(Source))
    return choose(Choice, [&](const Expr *Arm) { return load(Arm); });
  const auto *Member = dyn_cast<MemberExpr>(Source);
  if (Member && isa<FieldDecl>(Member->getMemberDecl()))
    if (std::optional<unsigned> Which = builtinOf(Member->getBase()))
      return builtin(Member->getBase(), *Which,
                     cast<FieldDecl>(Member->getMemberDecl())->getFieldIndex());
  const auto *Name = dyn_cast<DeclRefExpr>(Source);
  if (Name && Source->getType()->isArithmeticType() &&
      !isa<ParmVarDecl>(Name->getDecl()) && Source->isEvaluatable(Context)) {
    if (auto Local = Current->Variables.find(Name->getDecl());
        Local != Current->Variables.end())
      Current->Mentions.push_back(Local->second);
    return constant(Source);
  }
  std::vector<Expression> Operands;
  Operands.push_back(address(Source));
  Expression Made =
      access(Operation::Load, Source->getType(), std::move(Operands));
  Made.IsBitField = Source->refersToBitField();
  return Made;
}

} // namespace ksplit::frontend

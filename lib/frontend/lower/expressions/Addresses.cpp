#include "frontend/lower/expressions/Addresses.h"
#include "frontend/inline/Calls.h"
#include "frontend/inline/Conditionals.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/Types.h"
#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/expressions/Initializers.h"
#include "frontend/lower/expressions/Values.h"
#include "frontend/lower/state/Refusals.h"
#include "frontend/lower/state/VariableTable.h"
#include "clang/AST/RecordLayout.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

Expression variableAddress(Activation &Current, const ValueDecl *Declaration) {
  if (const auto *Part = dyn_cast<BindingDecl>(Declaration);
      Part && Part->getBinding())
    return lowerAddress(Current, Part->getBinding());
  if (auto Local = Current.Locals.find(Declaration);
      Local != Current.Locals.end())
    return Current.storedAddress(Local->second);
  if (Current.Shared.closureOf(Declaration->getType())) {
    refuseKernel(Current.Model,
                 problemAt(Current.Text, Declaration->getLocation(),
                           Problem::Callee,
                           "'" + Declaration->getNameAsString() +
                               "' is a lambda of host code, and device code "
                               "does more than call it or pass it on",
                           "use it by that name, and in no other lambda of "
                           "device code"));
    return make(Operation::Constant);
  }

  if (const auto *Method = dyn_cast<CXXMethodDecl>(Current.Function);
      Method && Method->getParent()->isLambda() &&
      Current.Self != model::None && !Current.Shared.closureOf(Method)) {
    llvm::DenseMap<const ValueDecl *, FieldDecl *> Captures;
    FieldDecl *This = nullptr;
    Method->getParent()->getCaptureFields(Captures, This);
    if (const FieldDecl *Field = Captures.lookup(Declaration)) {
      Expression At = offsetBy(Current.storedAddress(Current.Self),
                               offsetOf(Current.Context, Field));
      return Field->getType()->isReferenceType()
                 ? makeOf(Operation::Load, PointerSize, std::move(At))
                 : At;
    }
  }
  const auto *Variable = dyn_cast<VarDecl>(Declaration);
  if (Variable && !Variable->getType()->isReferenceType() &&
      (Variable->hasGlobalStorage() || isConstant(Variable)))
    return addressOf(Current.Shared.Variables.addGlobal(Current, Variable));
  if (Variable && Variable->hasGlobalStorage() && Variable->getAnyInitializer())
    return lowerAddress(Current, Variable->getAnyInitializer());
  if (isa<FunctionDecl>(Declaration))
    return make(Operation::Constant);
  return refuseUnsupported(Current, Current.Function->getLocation(),
                           "this function's use of '" +
                               Declaration->getNameAsString() + "'");
}

Expression thisPointer(Activation &Current, const Expr *Source) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Current.Function);
  const CXXRecordDecl *Class = Source->getType()->getPointeeCXXRecordDecl();
  bool HasSelf = Method && Current.Self != model::None;
  if (Current.Aggregate && Class == Current.AggregateClass &&
      !(HasSelf && Method->getParent() == Class))
    return *Current.Aggregate;
  if (!HasSelf)
    return refuseUnsupported(Current, Source->getExprLoc(),
                             "this use of 'this'");
  Expression Self = Current.storedAddress(Current.Self);
  if (!Method->getParent()->isLambda() || Current.Shared.closureOf(Method))
    return Self;
  llvm::DenseMap<const ValueDecl *, FieldDecl *> Captures;
  FieldDecl *This = nullptr;
  Method->getParent()->getCaptureFields(Captures, This);
  if (!This)
    return refuseUnsupported(Current, Source->getExprLoc(),
                             "this use of 'this'");
  Self = offsetBy(std::move(Self), offsetOf(Current.Context, This));
  return This->getType()->isPointerType()
             ? makeOf(Operation::Load, PointerSize, std::move(Self))
             : Self;
}

/// Which of threadIdx, blockIdx, blockDim and gridDim this is.
static std::optional<unsigned> builtinOf(const Expr *Source) {
  const auto *Name = dyn_cast<DeclRefExpr>(unwrap(Source));
  if (!Name || !Name->getDecl()->getIdentifier() ||
      !Name->getDecl()->getDeclContext()->isTranslationUnit())
    return std::nullopt;
  const auto *Match = llvm::find(model::BuiltinNames,
                                 std::string_view(Name->getDecl()->getName()));
  if (Match == model::BuiltinNames.end())
    return std::nullopt;
  return Match - model::BuiltinNames.begin();
}

static Expression lowerBuiltin(Activation &Current, const Expr *Source,
                               unsigned Which, unsigned Axis) {
  Expression Code = make(Operation::Builtin);
  Code.Id = Which * 3 + Axis;
  Code.Bits = 32;
  Code.Does = Which % 2 ? model::ReadsBlockIndex : model::ReadsThreadIndex;
  // A stage's local cannot stand in for `::blockIdx`, nor for one in a default
  // argument or a member's initializer. A callee's gets the `::` if a caller
  // hides it.
  const SourceManager &Sources = Current.Text.sources();
  const Stmt *Definition = Current.Function->getBody();
  CharSourceRange Body = Sources.getExpansionRange(
      Definition ? Definition->getSourceRange() : SourceRange());
  if (cast<DeclRefExpr>(unwrap(Source))->hasQualifier() || Body.isInvalid() ||
      Current.callerDeclares(model::BuiltinNames[Which]) ||
      !Sources.isPointWithin(
          Sources.getExpansionLoc(unwrap(Source)->getExprLoc()),
          Body.getBegin(), Body.getEnd()))
    Code.Op = Operation::Intrinsic;
  return Code;
}

Expression elementAddress(Activation &Current, Expression Base,
                          const Expr *Index, QualType Element, int Direction) {
  int64_t Scale = static_cast<int64_t>(
                      std::max<uint64_t>(sizeOf(Current.Context, Element), 1)) *
                  Direction;
  Expression Count = lowerValue(Current, Index);
  if (Count.Op == Operation::Constant && Count.Value)
    return offsetBy(
        std::move(Base),
        static_cast<int64_t>(static_cast<uint64_t>(*Count.Value) * Scale));
  return makeOf(
      Operation::Offset, 0, std::move(Base),
      makeOf(Operation::Multiply, 0, std::move(Count), integer(Scale)));
}

Expression baseAddress(const ASTContext &Context, const CastExpr *Source,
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

static Expression memberAddress(Activation &Current, const MemberExpr *Source) {
  const auto *Field = dyn_cast<FieldDecl>(Source->getMemberDecl());
  if (!Field)
    return makeOf(Operation::Sequence, 0,
                  lowerEffects(Current, Source->getBase()),
                  variableAddress(Current, Source->getMemberDecl()));
  Expression At =
      offsetBy(Source->isArrow() ? lowerValue(Current, Source->getBase())
                                 : lowerAddress(Current, Source->getBase()),
               offsetOf(Current.Context, Field));
  if (!Field->getType()->isReferenceType())
    return At;
  return makeAccess(Current.Context, Operation::Load, Field->getType(),
                    {std::move(At)});
}

Expression lowerAddress(Activation &Current, const Expr *Source) {
  Source = unwrap(Source);
  const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(Source);
  if (Temporary)
    Source = Temporary->getSubExpr();
  std::optional<unsigned> Builtin = builtinOf(Source);
  if (Source->isPRValue() || Builtin) {
    QualType Type = Source->getType();
    Expression Object = addressOf(Current.Shared.Variables.addTemporary(Type));
    Current.Model.Variables[Object.Id].IsExtended =
        Temporary && Temporary->getExtendingDecl();
    Expression Sequence = make(Operation::Sequence);
    for (unsigned Axis = 0; Builtin && Axis < 3; ++Axis)
      Sequence.Operands.push_back(
          makeOf(Operation::Store, 4, offsetBy(Object, int64_t{4} * Axis),
                 lowerBuiltin(Current, Source, *Builtin, Axis)));
    if (!Builtin)
      Sequence.Operands.push_back(
          lowerInitializer(Current, Object, Type, Source));
    Sequence.Operands.push_back(std::move(Object));
    return Sequence;
  }
  if (const auto *Name = dyn_cast<DeclRefExpr>(Source))
    return variableAddress(Current, Name->getDecl());
  if (const auto *Member = dyn_cast<MemberExpr>(Source))
    return memberAddress(Current, Member);
  if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Source))
    return elementAddress(Current, lowerValue(Current, Subscript->getBase()),
                          Subscript->getIdx(), Subscript->getType());
  if (const auto *Called = dyn_cast<CallExpr>(Source))
    return lowerCall(Current, Called);
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(Source))
    return lowerChoice(Current, Choice, [&](const Expr *Arm) {
      return lowerAddress(Current, Arm);
    });
  if (const auto *Literal = dyn_cast<CompoundLiteralExpr>(Source))
    return lowerAddress(Current, Literal->getInitializer());
  if (const auto *Shared = dyn_cast<OpaqueValueExpr>(Source))
    return Current.Opaque.contains(Shared)
               ? Current.Opaque[Shared]
               : lowerAddress(Current, Shared->getSourceExpr());
  if (isa<StringLiteral, PredefinedExpr>(Source))
    return make(Operation::Constant);
  if (const auto *Cast = dyn_cast<CastExpr>(Source))
    return Cast->path_empty()
               ? lowerAddress(Current, Cast->getSubExpr())
               : baseAddress(Current.Context, Cast,
                             lowerAddress(Current, Cast->getSubExpr()));
  const auto *Unary = dyn_cast<UnaryOperator>(Source);
  const auto *Binary = dyn_cast<BinaryOperator>(Source);
  if (Unary && Unary->getOpcode() == UO_Deref)
    return lowerValue(Current, Unary->getSubExpr());
  if (Binary && Binary->isCommaOp())
    return makeOf(Operation::Sequence, 0,
                  lowerEffects(Current, Binary->getLHS()),
                  lowerGuarded(Current, [&] {
                    return lowerAddress(Current, Binary->getRHS());
                  }));
  if (std::optional<Expression> Change = lowerAssignment(Current, Source)) {
    Expression Target = Change->Operands[0];
    return makeOf(Operation::Sequence, 0, std::move(*Change),
                  std::move(Target));
  }
  return refuseUnsupported(Current, Source->getExprLoc(), "this expression");
}

/// Returns the key of its enumerators, or zero for another type.
static unsigned noteEnumeration(model::Kernel &Model, QualType Type) {
  const EnumDecl *Enumeration = Type->getAsEnumDecl();
  if (!Enumeration || Enumeration->enumerators().empty())
    return 0;
  unsigned Key =
      model::hashOfName(
          Type.getCanonicalType().getUnqualifiedType().getAsString()) |
      1;
  if (auto [Entry, IsNew] = Model.Enumerators.try_emplace(Key); IsNew)
    for (const EnumConstantDecl *Named : Enumeration->enumerators())
      Entry->second.insert(Named->getInitVal().extOrTrunc(64).getSExtValue());
  return Key;
}

Expression lowerLoad(Activation &Current, const Expr *Source) {
  Source = unwrap(Source);
  if (Source->isPRValue())
    return lowerValue(Current, Source);
  if (std::optional<Expression> Change = lowerAssignment(Current, Source))
    return std::move(*Change);
  if (std::optional<Expression> Branch =
          lowerAsCall(Current, Source, Source->getType()))
    return std::move(*Branch);
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(Source))
    return lowerChoice(Current, Choice, [&](const Expr *Arm) {
      return lowerLoad(Current, Arm);
    });
  const auto *Member = dyn_cast<MemberExpr>(Source);
  if (Member && isa<FieldDecl>(Member->getMemberDecl()))
    if (std::optional<unsigned> Which = builtinOf(Member->getBase()))
      return lowerBuiltin(
          Current, Member->getBase(), *Which,
          cast<FieldDecl>(Member->getMemberDecl())->getFieldIndex());
  const auto *Name = dyn_cast<DeclRefExpr>(Source);
  if (Name && Source->getType()->isArithmeticType() &&
      !isa<ParmVarDecl>(Name->getDecl()) &&
      Source->isEvaluatable(Current.Context)) {
    if (auto Local = Current.Locals.find(Name->getDecl());
        Local != Current.Locals.end())
      Current.Mentions.push_back(Local->second);
    return constantOf(Source, Current.Context);
  }
  std::vector<Expression> Operands;
  Operands.push_back(lowerAddress(Current, Source));
  Expression Code = makeAccess(Current.Context, Operation::Load,
                               Source->getType(), std::move(Operands));
  Code.IsBitField = Source->refersToBitField();
  Code.Id = noteEnumeration(Current.Model, Source->getType());
  return Code;
}

} // namespace ksplit::frontend

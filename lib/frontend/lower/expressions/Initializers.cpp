#include "frontend/lower/expressions/Initializers.h"
#include "frontend/inline/Calls.h"
#include "frontend/inline/Conditionals.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/Types.h"
#include "frontend/lower/expressions/Addresses.h"
#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/expressions/Values.h"
#include "frontend/lower/state/Refusals.h"
#include "clang/AST/RecordLayout.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

static Expression lowerInitializerList(Activation &Current,
                                       const Expression &Object, QualType Type,
                                       ArrayRef<const Expr *> Elements,
                                       const Expr *Filler) {
  Expression Sequence = make(Operation::Sequence);
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  // Parts of one place do not add up to an assignment of it.
  if (!Class || placesOf(Current.Context, Type, nullptr, false).size() == 1)
    Sequence.Operands.push_back(makeOf(Operation::Store,
                                       sizeOf(Current.Context, Type), Object,
                                       make(Operation::Constant)));
  auto Add = [&](uint64_t Offset, QualType Part, const Expr *Source) {
    if (Source)
      Sequence.Operands.push_back(lowerInitializer(
          Current, offsetBy(Object, static_cast<int64_t>(Offset)), Part,
          Source));
  };
  if (!Class) {
    QualType Part = Current.Context.getAsArrayType(Type)->getElementType();
    for (auto [Index, Element] : llvm::enumerate(Elements))
      Add(Index * sizeOf(Current.Context, Part), Part, Element);
    if (Filler && !isa<ImplicitValueInitExpr>(Filler))
      Sequence.Operands.push_back(lowerInitializer(
          Current,
          makeOf(Operation::Offset, 0, Object, make(Operation::Reduce)), Part,
          Filler));
    return Sequence;
  }
  for (const CXXBaseSpecifier &Base : Class->bases())
    if (!Elements.empty())
      Add(Current.Context.getASTRecordLayout(Class)
              .getBaseClassOffset(Base.getType()->getAsCXXRecordDecl())
              .getQuantity(),
          Base.getType(), Elements.consume_front());
  for (const FieldDecl *Field : Class->fields())
    if (!Elements.empty() && !Field->isUnnamedBitField()) {
      const Expr *Element = Elements.consume_front();
      if (Element)
        Add(offsetOf(Current.Context, Field),
            Class->isUnion() ? Element->getType() : Field->getType(), Element);
    }
  return Sequence;
}

Expression lowerInitializer(Activation &Current, const Expression &Object,
                            QualType Type, const Expr *Source) {
  Source = unwrap(Source);
  if (Type->isReferenceType())
    return makeOf(Operation::Store, PointerSize, Object,
                  lowerAddress(Current, Source));
  if (const auto *Temporary = dyn_cast<CXXBindTemporaryExpr>(Source)) {
    Expression Construction =
        lowerInitializer(Current, Object, Type, Temporary->getSubExpr());
    return makeOf(Operation::Sequence, 0, std::move(Construction),
                  lowerDestruction(Current, Object, Type));
  }
  bool IsAggregate = Type->isRecordType() || Type->isArrayType();
  uint64_t Size = sizeOf(Current.Context, Type);
  if (!IsAggregate || Source->isGLValue() || isa<CallExpr>(Source))
    return makeOf(Operation::Store, Size, Object, lowerValue(Current, Source));

  if (std::optional<Expression> Branch = lowerAsCall(Current, Source, Type))
    return makeOf(Operation::Store, Size, Object, std::move(*Branch));

  // A default member initializer's `this` is the object that it initializes.
  if (const auto *List = dyn_cast<InitListExpr>(Source)) {
    llvm::SaveAndRestore Enter(
        Current.Aggregate, Type->isRecordType() ? &Object : Current.Aggregate);
    llvm::SaveAndRestore Class(Current.AggregateClass,
                               Type->isRecordType() ? Type->getAsCXXRecordDecl()
                                                    : Current.AggregateClass);
    if (List->isStringLiteralInit())
      return makeOf(Operation::Store, Size, Object, make(Operation::Constant));
    return lowerInitializerList(Current, Object, Type,
                                {List->getInits(), List->getNumInits()},
                                List->getArrayFiller());
  }
  if (const auto *List = dyn_cast<CXXParenListInitExpr>(Source))
    return lowerInitializerList(Current, Object, Type, List->getInitExprs(),
                                List->getArrayFiller());
  if (const auto *Lambda = dyn_cast<LambdaExpr>(Source))
    return lowerInitializerList(
        Current, Object, Type,
        {Lambda->capture_init_begin(), Lambda->capture_init_end()}, nullptr);
  if (const auto *Construction = dyn_cast<CXXConstructExpr>(Source))
    return lowerConstruction(Current, Object, Construction);
  if (const auto *Inherited = dyn_cast<CXXInheritedCtorInitExpr>(Source);
      Inherited && !Inherited->getConstructor()->getParent()->isDynamicClass())
    return lowerInheritedConstruction(Current, Object, Inherited);
  if (const auto *Copy = dyn_cast<ArrayInitLoopExpr>(Source))
    return lowerInitializerList(Current, Object, Type, {}, Copy->getSubExpr());
  if (const auto *Literal = dyn_cast<CompoundLiteralExpr>(Source))
    return lowerInitializer(Current, Object, Type, Literal->getInitializer());
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(Source))
    return lowerChoice(Current, Choice, [&](const Expr *Arm) {
      return lowerInitializer(Current, Object, Type, Arm);
    });
  if (const auto *Binary = dyn_cast<BinaryOperator>(Source);
      Binary && Binary->isCommaOp())
    return makeOf(
        Operation::Sequence, 0, lowerEffects(Current, Binary->getLHS()),
        lowerGuarded(Current, [&] {
          return lowerInitializer(Current, Object, Type, Binary->getRHS());
        }));
  if (const auto *Cast = dyn_cast<CastExpr>(Source))
    return makeOf(Operation::Store, Size, Object,
                  lowerLoad(Current, Cast->getSubExpr()));
  if (const auto *List = dyn_cast<CXXStdInitializerListExpr>(Source))
    return makeOf(Operation::Store, Size, Object,
                  lowerAddress(Current, List->getSubExpr()));
  if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr, StringLiteral>(Source))
    return makeOf(Operation::Store, Size, Object, make(Operation::Constant));
  return refuseUnsupported(Current, Source->getExprLoc(), "this initializer");
}

} // namespace ksplit::frontend

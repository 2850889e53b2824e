// Initializations, which build a value in the place where it will live.
#include "frontend/lower/Lowering.h"
#include "clang/AST/RecordLayout.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

model::Expression Lowering::initializeList(const Expression &Object,
                                           QualType Type,
                                           ArrayRef<const Expr *> Elements,
                                           const Expr *Filler) {
  Expression All = make(Operation::Sequence);
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  // Parts of one place do not add up to an assignment of it.
  if (!Class || placesOf(Context, Type, nullptr, false).size() == 1)
    All.Operands.push_back(makeOf(Operation::Store, sizeOf(Context, Type),
                                  Object, make(Operation::Constant)));
  auto Add = [&](uint64_t Offset, QualType Part, const Expr *Source) {
    if (Source)
      All.Operands.push_back(initialize(
          offsetBy(Object, static_cast<int64_t>(Offset)), Part, Source));
  };
  if (!Class) {
    QualType Part = Context.getAsArrayType(Type)->getElementType();
    for (auto [Index, Each] : llvm::enumerate(Elements))
      Add(Index * sizeOf(Context, Part), Part, Each);
    if (Filler && !isa<ImplicitValueInitExpr>(Filler))
      All.Operands.push_back(initialize(
          makeOf(Operation::Offset, 0, Object, make(Operation::Reduce)), Part,
          Filler));
    return All;
  }
  for (const CXXBaseSpecifier &Base : Class->bases())
    if (!Elements.empty())
      Add(Context.getASTRecordLayout(Class)
              .getBaseClassOffset(Base.getType()->getAsCXXRecordDecl())
              .getQuantity(),
          Base.getType(), Elements.consume_front());
  for (const FieldDecl *Field : Class->fields())
    if (!Elements.empty() && !Field->isUnnamedBitField()) {
      const Expr *Next = Elements.consume_front();
      if (Next)
        Add(offsetOf(Field),
            Class->isUnion() ? Next->getType() : Field->getType(), Next);
    }
  return All;
}

model::Expression Lowering::initialize(const Expression &Object, QualType Type,
                                       const Expr *Source) {
  Source = unwrap(Source);
  if (Type->isReferenceType())
    return makeOf(Operation::Store, PointerSize, Object, address(Source));
  if (const auto *Temporary = dyn_cast<CXXBindTemporaryExpr>(Source)) {
    Expression Made = initialize(Object, Type, Temporary->getSubExpr());
    return makeOf(Operation::Sequence, 0, std::move(Made),
                  destroy(Object, Type));
  }
  bool IsAggregate = Type->isRecordType() || Type->isArrayType();
  uint64_t Size = sizeOf(Context, Type);
  if (!IsAggregate || Source->isGLValue() || isa<CallExpr>(Source))
    return makeOf(Operation::Store, Size, Object, value(Source));

  if (std::optional<Expression> Branch = conditionalCall(Source, Type))
    return makeOf(Operation::Store, Size, Object, std::move(*Branch));

  // A default member initializer's `this` is the object that it initializes.
  if (const auto *List = dyn_cast<InitListExpr>(Source)) {
    llvm::SaveAndRestore Enter(Current->Aggregate, Type->isRecordType()
                                                       ? &Object
                                                       : Current->Aggregate);
    llvm::SaveAndRestore Class(Current->AggregateClass,
                               Type->isRecordType() ? Type->getAsCXXRecordDecl()
                                                    : Current->AggregateClass);
    if (List->isStringLiteralInit())
      return makeOf(Operation::Store, Size, Object, make(Operation::Constant));
    return initializeList(Object, Type, {List->getInits(), List->getNumInits()},
                          List->getArrayFiller());
  }
  if (const auto *List = dyn_cast<CXXParenListInitExpr>(Source))
    return initializeList(Object, Type, List->getInitExprs(),
                          List->getArrayFiller());
  if (const auto *Lambda = dyn_cast<LambdaExpr>(Source))
    return initializeList(
        Object, Type,
        {Lambda->capture_init_begin(), Lambda->capture_init_end()}, nullptr);
  if (const auto *Construction = dyn_cast<CXXConstructExpr>(Source))
    return construct(Object, Construction);
  if (const auto *Copy = dyn_cast<ArrayInitLoopExpr>(Source))
    return initializeList(Object, Type, {}, Copy->getSubExpr());
  if (const auto *Literal = dyn_cast<CompoundLiteralExpr>(Source))
    return initialize(Object, Type, Literal->getInitializer());
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(Source))
    return choose(
        Choice, [&](const Expr *Arm) { return initialize(Object, Type, Arm); });
  if (const auto *Binary = dyn_cast<BinaryOperator>(Source);
      Binary && Binary->isCommaOp())
    return makeOf(
        Operation::Sequence, 0, evaluate(Binary->getLHS()),
        guarded([&] { return initialize(Object, Type, Binary->getRHS()); }));
  if (const auto *Cast = dyn_cast<CastExpr>(Source))
    return makeOf(Operation::Store, Size, Object, load(Cast->getSubExpr()));
  if (const auto *List = dyn_cast<CXXStdInitializerListExpr>(Source))
    return makeOf(Operation::Store, Size, Object, address(List->getSubExpr()));
  if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr, StringLiteral>(Source))
    return makeOf(Operation::Store, Size, Object, make(Operation::Constant));
  return unsupported(Source->getExprLoc(), "this initializer");
}

} // namespace ksplit::frontend

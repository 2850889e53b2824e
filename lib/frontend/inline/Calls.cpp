#include "frontend/inline/Calls.h"
#include "frontend/inline/CalleeCopies.h"
#include "frontend/inline/IndirectCalls.h"
#include "frontend/inline/Parameters.h"
#include "frontend/lower/Callees.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/Types.h"
#include "frontend/lower/expressions/Addresses.h"
#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/expressions/LibraryCalls.h"
#include "frontend/lower/expressions/Values.h"
#include "frontend/lower/state/Refusals.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

Expression lowerCall(Activation &Current, const CallExpr *Source) {
  if (isa<CUDAKernelCallExpr>(Source)) {
    Expression Launch = make(Operation::Intrinsic);
    Launch.Does = model::DeviceLaunch;
    return Launch;
  }
  if (isa<CXXPseudoDestructorExpr>(Source->getCallee()->IgnoreParens()))
    return make(Operation::Constant);
  const FunctionDecl *Callee = calleeOf(Source, Current.Context);
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  const auto *MemberCall = dyn_cast<CXXMemberCallExpr>(Source);
  ArrayRef<const Expr *> Arguments(Source->getArgs(), Source->getNumArgs());
  const Expr *Object = nullptr;
  if (MemberCall)
    Object = MemberCall->getImplicitObjectArgument();
  else if (Method && isa<CXXOperatorCallExpr>(Source))
    Object = Arguments.consume_front();
  if (Method && Method->isVirtual()) {
    const auto *Member =
        dyn_cast<MemberExpr>(Source->getCallee()->IgnoreParens());
    if (!Member || !Member->hasQualifier()) {
      const CXXMethodDecl *Final =
          Method->getDevirtualizedMethod(Object, false);
      if (!Final)
        return lowerVirtualCall(Current, Source, Method, Object, Arguments);
      Callee = Method = Final;
    }
  }
  // What a lambda's pointer leads to has no statements of its own.
  if (!Callee || (Method && Method->isLambdaStaticInvoker()))
    return lowerPointerCall(Current, Source);

  if (Source->isPRValue() && Callee->isConstexpr() &&
      Source->getType()->isArithmeticType() &&
      Source->isEvaluatable(Current.Context))
    return constantOf(Source, Current.Context);
  if (std::optional<Expression> Library =
          lowerLibraryCall(Current, Source, Callee))
    return std::move(*Library);
  if (Method && Object && Method->isTrivial()) {
    Expression Target = Object->getType()->isPointerType()
                            ? lowerValue(Current, Object)
                            : lowerAddress(Current, Object);
    if (Arguments.empty())
      return Target;
    // A base's tail padding may hold members of the derived class.
    uint64_t Size =
        Method->getParent()->isEmpty()
            ? 0
            : Current.Context
                  .getTypeInfoDataSizeInChars(Arguments[0]->getType())
                  .Width.getQuantity();
    if (!Size)
      return makeOf(Operation::Sequence, 0, lowerEffects(Current, Arguments[0]),
                    std::move(Target));
    Expression Pointer = addressOf(
        Current.Shared.Variables.addTemporary(Current.Context.VoidPtrTy));
    Expression Value = lowerLoad(Current, Arguments[0]);
    if (Value.Op == Operation::Load)
      Value.Size = Size;
    Expression Loaded = makeOf(Operation::Load, PointerSize, Pointer);
    return makeOf(
        Operation::Sequence, 0,
        makeOf(Operation::Store, PointerSize, Pointer, std::move(Target)),
        makeOf(Operation::Store, Size, Loaded, std::move(Value)), Loaded);
  }

  std::vector<Binding> Bindings;
  if (Object && Method->isInstance())
    Bindings.push_back({nullptr, "",
                        Current.Context.getLValueReferenceType(
                            Method->getFunctionObjectParameterType()),
                        Object});
  bindArguments(Callee, Arguments, Bindings);
  const Expr *Discarded = discardedObject(Source, Current.Context);
  if (!Discarded)
    return lowerCallee(Current, Callee, std::move(Bindings), Source);
  Expression First = lowerEffects(Current, Discarded);
  return makeOf(Operation::Sequence, 0, std::move(First),
                lowerCallee(Current, Callee, std::move(Bindings), Source));
}

Expression lowerConstruction(Activation &Current, const Expression &Object,
                             const CXXConstructExpr *Source) {
  const CXXConstructorDecl *Constructor = Source->getConstructor();
  QualType Type = Source->getType();
  uint64_t Size = sizeOf(Current.Context, Type);
  if (Constructor->getParent()->isEmpty() && Constructor->isTrivial())
    return Source->getNumArgs() ? lowerEffects(Current, Source->getArg(0))
                                : make(Operation::Sequence);
  if (Constructor->isTrivial() && Source->getNumArgs() == 1)
    return makeOf(Operation::Store, Size, Object,
                  lowerLoad(Current, Source->getArg(0)));

  Expression Sequence = make(Operation::Sequence);
  if (Source->requiresZeroInitialization())
    Sequence.Operands.push_back(
        makeOf(Operation::Store, Size, Object, make(Operation::Constant)));
  if (Constructor->isTrivial())
    return Sequence;
  // One call stands for those on all elements of an array.
  std::vector<Binding> Bindings = {
      {nullptr, "",
       Current.Context.getLValueReferenceType(
           Current.Context.getBaseElementType(Type)),
       nullptr,
       Type->isArrayType()
           ? makeOf(Operation::Offset, 0, Object, make(Operation::Reduce))
           : Object}};
  // It sets the pointers to the virtual tables, wherever they are.
  if (Constructor->getParent()->isDynamicClass())
    Sequence.Operands.push_back(
        makeOf(Operation::Choice, 0, make(Operation::Reduce),
               makeOf(Operation::Store, Size, Object, make(Operation::Reduce)),
               make(Operation::Constant)));
  bindArguments(Constructor, {Source->getArgs(), Source->getNumArgs()},
                Bindings);
  Sequence.Operands.push_back(
      lowerCallee(Current, Constructor, std::move(Bindings), Source));
  return Sequence;
}

Expression lowerInheritedConstruction(Activation &Current,
                                      const Expression &Object,
                                      const CXXInheritedCtorInitExpr *Source) {
  const FunctionDecl *Inherited = Source->getConstructor();
  if (const FunctionDecl *Definition = Inherited->getDefinition())
    Inherited = Definition;
  std::vector<Binding> Bindings = {
      {nullptr, "", Current.Context.getLValueReferenceType(Source->getType()),
       nullptr, Object}};
  for (auto [Taken, Own] :
       llvm::zip(Inherited->parameters(), Current.Function->parameters()))
    Bindings.push_back({Taken, Taken->getNameAsString(),
                        Current.Context.getLValueReferenceType(
                            Taken->getType().getNonReferenceType()),
                        nullptr, variableAddress(Current, Own)});
  return lowerCallee(Current, Inherited, std::move(Bindings), Source);
}

Expression lowerDestruction(Activation &Current, const Expression &Object,
                            QualType Type) {
  const CXXRecordDecl *Class =
      Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  Expression Sequence = make(Operation::Sequence);
  if (!destructionMatters(Type))
    return Sequence;
  // One call stands for those on all elements of an array.
  Expression Any = Type->isArrayType() ? makeOf(Operation::Offset, 0, Object,
                                                make(Operation::Reduce))
                                       : Object;
  const CXXDestructorDecl *Destructor = Class->getDestructor();
  if (Destructor && Destructor->isUserProvided())
    Sequence.Operands.push_back(
        lowerCallee(Current, Destructor,
                    {{nullptr, "",
                      Current.Context.getLValueReferenceType(
                          Current.Context.getCanonicalTagType(Class)),
                      nullptr, Any}},
                    nullptr));
  for (const FieldDecl *Field : Class->fields())
    Sequence.Operands.push_back(lowerDestruction(
        Current, offsetBy(Any, offsetOf(Current.Context, Field)),
        Field->getType()));
  for (const CXXBaseSpecifier &Base : Class->bases())
    Sequence.Operands.push_back(lowerDestruction(
        Current, makeOf(Operation::Offset, 0, Any, make(Operation::Reduce)),
        Base.getType()));
  // It runs later than it stands here, so it must not seem to kill anything.
  return makeOf(Operation::Choice, 0, make(Operation::Reduce),
                std::move(Sequence), make(Operation::Constant));
}

} // namespace ksplit::frontend

#include "frontend/inline/IndirectCalls.h"
#include "frontend/inline/CalleeCopies.h"
#include "frontend/inline/Calls.h"
#include "frontend/lower/expressions/Addresses.h"
#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/expressions/Intrinsics.h"
#include "frontend/lower/expressions/Values.h"
#include "frontend/lower/state/Refusals.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

namespace {

struct IndirectCall {
  SourceLocation At;
  /// "a virtual call".
  const char *Kind;
  TargetTable::Functions Targets;
  /// Other source files may have more of them.
  bool IsOpen = false;
};

/// Nothing if all that \p Call can reach is known.
std::optional<Expression> refuseUnseen(Activation &Current,
                                       const IndirectCall &Call) {
  const char *Why = nullptr;
  if (Call.IsOpen && Current.Context.getLangOpts().GPURelocatableDeviceCode)
    Why = ", which with -rdc can reach other files,";
  else if (!Current.Shared.Errors.empty())
    Why = ", which may reach code that ksplit cannot read,";
  else if (Call.Targets.empty())
    Why = ", which reaches no function of this file,";
  else if (llvm::any_of(Call.Targets, [](const FunctionDecl *Target) {
             return Target->isVariadic() || classifyFunction(Target);
           }))
    Why = ", which may reach an intrinsic or a variadic function,";
  if (!Why)
    return std::nullopt;
  return refuseUnknown(Current, Call.At, Twine(Call.Kind) + Why);
}

/// Keeps \p Value in a temporary, and returns the code that loads it.
Expression keep(Activation &Current, Expression Value, Expression &Sequence) {
  Expression Address = addressOf(
      Current.Shared.Variables.addTemporary(Current.Context.VoidPtrTy));
  Sequence.Operands.push_back(
      makeOf(Operation::Store, PointerSize, Address, std::move(Value)));
  return makeOf(Operation::Load, PointerSize, std::move(Address));
}

/// A derived class may have its base anywhere.
Expression somewhereIn(Expression Address) {
  return makeOf(Operation::Offset, 0, std::move(Address),
                make(Operation::Reduce));
}

/// Appends the choice to \p Sequence.
Expression choose(Activation &Current, const IndirectCall &Call,
                  Expression Sequence, Expression Selector,
                  llvm::function_ref<Expression(const FunctionDecl *)> Lower) {
  // Each target has the arguments once more, and their text exists only once.
  llvm::SaveAndRestore<const char *> Enter(
      Current.Within.Trap,
      "an argument of a virtual call, or of one through a pointer");
  Expression Test = makeOf(Operation::Reduce, 0,
                           keep(Current, std::move(Selector), Sequence));
  std::vector<Expression> Arms;
  for (const FunctionDecl *Target : Call.Targets)
    Arms.push_back(Lower(Target));
  // The last arm is a bad pointer, so that a lone target has a test too.
  Expression Choice = make(Operation::Reduce);
  for (Expression &Arm : llvm::reverse(Arms))
    Choice =
        makeOf(Operation::Choice, 0, Test, std::move(Arm), std::move(Choice));
  Sequence.Operands.push_back(std::move(Choice));
  return Sequence;
}

Expression lowerTarget(Activation &Current, const IndirectCall &Call,
                       const CallExpr *Source, const FunctionDecl *Target,
                       std::vector<Binding> Bindings,
                       ArrayRef<const Expr *> Arguments) {
  bindArguments(Target, Arguments, Bindings);
  return lowerCallee(Current, Target, std::move(Bindings), Source, Call.Kind);
}

IndirectCall virtualCallOf(Activation &Current, const CXXMethodDecl *Method,
                           SourceLocation At) {
  return {At, "a virtual call", Current.Shared.targets().overridersOf(Method),
          Method->getParent()->isExternallyVisible()};
}

/// \p Lower gets each target, and the code that loads the object's address.
Expression chooseOverrider(
    Activation &Current, const IndirectCall &Call, Expression Object,
    llvm::function_ref<Expression(const FunctionDecl *, const Expression &)>
        Lower) {
  if (std::optional<Expression> Unknown = refuseUnseen(Current, Call))
    return std::move(*Unknown);
  Expression Sequence = make(Operation::Sequence);
  const Expression Address = keep(Current, std::move(Object), Sequence);
  Expression Table = makeOf(Operation::Load, PointerSize, Address);
  return choose(
      Current, Call, std::move(Sequence), std::move(Table),
      [&](const FunctionDecl *Target) { return Lower(Target, Address); });
}

} // namespace

Expression lowerVirtualCall(Activation &Current, const CallExpr *Source,
                            const CXXMethodDecl *Method, const Expr *Object,
                            ArrayRef<const Expr *> Arguments) {
  bool IsPointer = Object->getType()->isPointerType();
  Expression Address =
      IsPointer ? lowerValue(Current, Object) : lowerAddress(Current, Object);
  if (isa<CXXDestructorDecl>(Method))
    return lowerAnyDestruction(Current, std::move(Address),
                               Method->getFunctionObjectParameterType(),
                               Source->getExprLoc());
  IndirectCall Call = virtualCallOf(Current, Method, Source->getExprLoc());
  return chooseOverrider(
      Current, Call, std::move(Address),
      [&](const FunctionDecl *Target, const Expression &Kept) {
        Binding Self{
            nullptr, "",
            Current.Context.getLValueReferenceType(
                cast<CXXMethodDecl>(Target)->getFunctionObjectParameterType()),
            nullptr,
            declaresSameEntity(Target, Method) ? Kept : somewhereIn(Kept)};
        Expression Result =
            lowerTarget(Current, Call, Source, Target, {Self}, Arguments);
        return ASTContext::hasSameType(Target->getReturnType(),
                                       Method->getReturnType())
                   ? Result
                   : somewhereIn(std::move(Result));
      });
}

Expression lowerAnyDestruction(Activation &Current, Expression Address,
                               QualType Type, SourceLocation At) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  const CXXDestructorDecl *Destructor =
      Class && Class->hasDefinition() ? Class->getDestructor() : nullptr;
  if (!Destructor || !Destructor->isVirtual() || Class->isEffectivelyFinal())
    return lowerDestruction(Current, Address, Type);
  IndirectCall Call = virtualCallOf(Current, Destructor, At);
  return chooseOverrider(
      Current, Call, std::move(Address),
      [&](const FunctionDecl *Target, const Expression &Kept) {
        return lowerDestruction(
            Current, somewhereIn(Kept),
            cast<CXXMethodDecl>(Target)->getFunctionObjectParameterType());
      });
}

Expression lowerPointerCall(Activation &Current, const CallExpr *Source) {
  const Expr *Pointer = Source->getCallee();
  if (!Pointer->getType()->isFunctionPointerType())
    return refuseUnknown(Current, Source->getExprLoc(),
                         "a call through a pointer to a member");
  if (Current.Shared.targets().isForcedOnOthers(
          Pointer->getType()->getPointeeType()))
    return refuseUnknown(Current, Source->getExprLoc(),
                         "a call through a pointer, which may reach a function "
                         "of another type,");
  IndirectCall Call{
      Source->getExprLoc(), "a call through a pointer",
      Current.Shared.targets().pointeesOf(Pointer->getType()->getPointeeType()),
      /*IsOpen=*/true};
  if (std::optional<Expression> Unknown = refuseUnseen(Current, Call))
    return std::move(*Unknown);
  return choose(Current, Call, make(Operation::Sequence),
                lowerValue(Current, Pointer), [&](const FunctionDecl *Target) {
                  return lowerTarget(Current, Call, Source, Target, {},
                                     {Source->getArgs(), Source->getNumArgs()});
                });
}

} // namespace ksplit::frontend

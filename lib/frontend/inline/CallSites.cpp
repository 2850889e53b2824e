#include "frontend/inline/CallSites.h"
#include "frontend/inline/Copying.h"
#include "frontend/lower/Packs.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/Types.h"
#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/state/Activation.h"
#include "frontend/lower/state/Refusals.h"
#include "support/RuntimeNames.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

void placeAt(Activation &Current, Span Written, model::Call &Site) {
  const HostStatement &Within = Current.Within;
  Site.TextOffset =
      Within.PrefixLength +
      Current.Text
          .text({Written.File, Within.Source.Begin, Written.Begin},
                Current.Changes)
          .size();
  Site.TextLength = Current.Text.text(Written, Current.Changes).size();
}

std::optional<Diagnostic>
placeInText(Activation &Current, const FunctionDecl *Callee, const Expr *Source,
            ArrayRef<Binding> Bindings, model::Call &Site) {
  const SourceManager &Sources = Current.Text.sources();
  SourceLocation At = Source ? Source->getExprLoc() : Callee->getLocation();
  if (!Current.HasText || Sources.isInSystemHeader(Callee->getLocation()))
    return Diagnostic{{},
                      Problem::Callee,
                      "the cut is in code that a library calls",
                      "cut in the caller instead"};
  auto Refuse = [&](const Twine &Why, const Twine &Remedy) {
    return problemAt(Current.Text, At, Problem::Callee,
                     "'" + Site.Callee + "' cannot be expanded here: " + Why,
                     Remedy);
  };
  const auto *Body = dyn_cast<CompoundStmt>(Callee->getBody());
  const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
  if (Method && Method->getParent()->isLambda() &&
      !Current.Shared.closureOf(Method))
    return problemAt(Current.Text, At, Problem::Callee,
                     "a lambda cannot be expanded here",
                     "move its work into a named function, or a functor");
  if (!isa_and_nonnull<CallExpr>(Source) || Callee->isImplicit())
    return Refuse("it is a constructor, a destructor or an implicit function",
                  "move its work into a named function");
  if (!Body || Body->getLBracLoc().isMacroID() ||
      Body->getRBracLoc().isMacroID())
    return Refuse("a macro writes it", "write the function out");
  if (Callee->isVariadic() || destructionMatters(Callee->getReturnType()) ||
      llvm::any_of(Bindings, [](const Binding &Bound) {
        return destructionMatters(Bound.Type) ||
               (boundTemporary(Bound.Type, Bound.Argument) &&
                destructionMatters(Bound.Type.getNonReferenceType()));
      }))
    return Refuse("a parameter or its result has a destructor",
                  "cut in the caller instead");
  if (!copiesPlainly(Callee->getReturnType()))
    return Refuse("its result would be copied once more, by a constructor "
                  "that may do more or less than copy each member",
                  "default that constructor, or cut in the caller");
  if (discardedObject(cast<CallExpr>(Source), Current.Context))
    return Refuse("it is static, and called on an object that is computed",
                  "call it by the name of its class");
  const HostStatement &Within = Current.Within;
  const char *Remedy = "give the call a statement of its own";
  if (Within.Trap)
    return Refuse(Twine("the call is ") + Within.Trap, Remedy);
  Span Written = Current.Text.exactSpan(Source->getSourceRange());
  bool IsWritten = Within.Source && Written &&
                   Within.Source.contains(Written) &&
                   !Sources.isMacroArgExpansion(At);
  for (const Binding &Bound : Bindings)
    if (!isOmitted(Bound.Argument))
      IsWritten &= isImplicitThis(Bound.Argument) ||
                   Current.Text.exactSpan(Bound.Argument->getSourceRange());
    else if (omittedText(Current, Bound.Argument).empty())
      return Refuse("the default argument for '" + Bound.Name + "' is computed",
                    "write that argument in the call");
  if (!IsWritten)
    return Refuse("the call is in a macro or a loop's header", Remedy);
  if (isPartOfExpansion(Current, Written))
    return Refuse("a pack repeats the call within one expression",
                  "make it a statement that is a fold over the comma");
  std::optional<unsigned> Anchor = Current.Shared.Anchors.addFor(Callee);
  if (!Anchor)
    return Refuse("it is defined after the kernel, in another file or scope",
                  "define it before the kernel");
  Site.EarliestAnchor = *Anchor;
  placeAt(Current, Written, Site);
  return std::nullopt;
}

std::string resultText(Activation &Current, const Expr *Source, QualType Type,
                       const std::string &Name) {
  if (Type->isLValueReferenceType())
    return "(*" + Name + ")";
  // An rvalue must stay one, or another overload could be chosen.
  return Type->isReferenceType() ? inRuntime("move(*") + Name + ")"
         : Type->isArithmeticType() &&
                 !Current.Shared.BoundToReferences.contains(Source)
             ? Name
             : inRuntime("move(") + Name + ")";
}

Expression finishCall(Activation &Current, model::Call Site,
                      Expression Arguments) {
  Expression Sequence = std::move(Arguments);
  Sequence.Operands.push_back(make(Operation::Call));
  Sequence.Operands.back().Id = Current.Model.Calls.size();
  if (Site.Result != model::None)
    Sequence.Operands.push_back(
        makeOf(Operation::Load, Current.Model.Variables[Site.Result].Size,
               addressOf(Site.Result)));
  Current.Model.Calls.push_back(std::move(Site));
  return Sequence;
}

} // namespace ksplit::frontend

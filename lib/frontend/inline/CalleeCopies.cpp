#include "frontend/inline/CalleeCopies.h"
#include "frontend/callables/Enclosure.h"
#include "frontend/inline/CallSites.h"
#include "frontend/inline/Imports.h"
#include "frontend/inline/Recursion.h"
#include "frontend/lower/FunctionChecks.h"
#include "frontend/lower/Packs.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/expressions/Initializers.h"
#include "frontend/lower/state/Activation.h"
#include "frontend/lower/state/Refusals.h"
#include "frontend/lower/statements/StatementText.h"
#include "frontend/lower/statements/Statements.h"
#include "model/Limits.h"
#include "clang/AST/Attr.h"
#include "clang/AST/RecordLayout.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;

void lowerCalleeBody(Activation &Current, Statement &Body) {
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Current.Function))
    for (const CXXCtorInitializer *Initializer : Constructor->inits())
      Body.Children.push_back(
          lowerCode(Current, Initializer->getSourceLocation(), {}, [&] {
            int64_t Offset = 0;
            QualType Type = Initializer->getInit()->getType();
            if (const FieldDecl *Field = Initializer->getAnyMember()) {
              Type = Field->getType();
              Offset = static_cast<int64_t>(
                  (Initializer->getIndirectMember()
                       ? Current.Context.getFieldOffset(
                             Initializer->getIndirectMember())
                       : Current.Context.getFieldOffset(Field)) /
                  8);
            } else if (Initializer->isBaseInitializer() &&
                       !Initializer->isBaseVirtual()) {
              Offset =
                  Current.Context.getASTRecordLayout(Constructor->getParent())
                      .getBaseClassOffset(
                          Initializer->getBaseClass()->getAsCXXRecordDecl())
                      .getQuantity();
            }
            return lowerInitializer(
                Current, offsetBy(Current.storedAddress(Current.Self), Offset),
                Type, Initializer->getInit());
          }));
  if (const auto *Braces =
          dyn_cast<CompoundStmt>(Current.Function->getBody())) {
    Statement Block = lowerBlock(Current, Braces);
    Body.Where = Block.Where;
    Body.LastLine = Block.LastLine;
    std::ranges::move(Block.Children, std::back_inserter(Body.Children));
  }
}

static void addResultOf(Activation &Callee, const Expr *Source,
                        model::Call &Site) {
  QualType Returned = Callee.Function->getReturnType();
  if (Returned->isVoidType())
    return;
  std::string Name;
  if (Callee.HasText)
    Name = Callee.Shared.freshName(
        (Callee.Function->getIdentifier() ? Site.Callee : "operator") +
        "_result");
  Site.Result = Callee.Result =
      Callee.addResult(Returned, Name, Callee.CalledAt);
  Site.ResultText = resultText(*Callee.Caller, Source, Returned, Name);
  // The text of such a call ends with the arrow.
  if (Source && operandOfArrow(Source))
    Site.ResultText += "->";
  if (Callee.HasText && Callee.Model.Variables[Site.Result].Declarator.empty())
    Callee.refuseText(problemAt(Callee.Text, Callee.CalledAt, Problem::Callee,
                                "the type that '" + Site.Callee +
                                    "' returns has no name here",
                                "cut in the caller instead"));
}

static void fillBody(Activation &Callee, model::Call &Site) {
  examineFunction(Callee, Site.Macros);
  expandPacks(Callee);
  lowerCalleeBody(Callee, Site.Body);
  if (Callee.IsReentered)
    finishRecursion(Callee, Site.Body);
  Site.EndLocal = Callee.Model.Variables.size();
  if (!Site.Obstacle)
    Site.Obstacle = Callee.Obstacle;
}

/// For a callee that stays a call. Its arguments are a part of the calling
/// statement, so they leave the Body, which may then be a summary.
static Expression finishUnexpanded(Activation &Callee, model::Call Site) {
  Lowering &Shared = Callee.Shared;
  Expression Arguments = make(Operation::Sequence);
  std::vector<VariableId> Parameters;
  for (Statement &Bound : std::exchange(Site.Body.Children, {})) {
    Arguments.Operands.push_back(std::move(Bound.Code));
    Parameters.push_back(Bound.Declares.front());
  }
  Site.FirstLocal = Callee.Model.Variables.size();
  const CallSummary *Summary =
      Site.IsAlwaysExpanded
          ? nullptr
          : Shared.Summaries.find(Callee.Function, Parameters);
  if (Summary) {
    Site.SummaryOf = Summary->copy();
    Site.Body.Where = {};
    Site.Body.Children.push_back(
        startStatement(Callee, model::Shape::Code, {}, {}));
    Site.Body.Children.back().Code =
        Summary->codeFor(Parameters, Site.Result, [&] {
          return Shared.Variables.addTemporary(Callee.Context.VoidPtrTy);
        });
    Site.EndLocal = Callee.Model.Variables.size();
  } else {
    fillBody(Callee, Site);
  }
  Expression Code =
      finishCall(*Callee.Caller, std::move(Site), std::move(Arguments));
  if (!Summary && !Shared.Size.wasExceeded())
    Shared.Summaries.add(Callee.Function, Callee.Model.Calls.size() - 1,
                         Parameters, Shared.Variables.carryFlag());
  return Code;
}

Expression lowerCallee(Activation &Current, const FunctionDecl *Declared,
                       std::vector<Binding> Bindings, const Expr *Source,
                       const char *Indirection) {
  SourceLocation At = Source ? Source->getExprLoc() : Declared->getLocation();
  std::string Name = Declared->getNameAsString();
  const FunctionDecl *Callee = nullptr;
  if (!Declared->getBody(Callee))
    return importCall(Current, Declared, Bindings, At);
  if (std::optional<Expression> Again =
          lowerReentry(Current, Callee, Bindings, At))
    return std::move(*Again);
  if (Current.Shared.Size.isExceeded(Current, At))
    return {};

  model::Call Site;
  Site.Callee = Current.Shared.closureOf(Callee) ? "lambda" : Name;
  Site.IsAlwaysExpanded = dropClosures(Current, Bindings);
  Site.IsNeverInlined = Callee->hasAttr<NoInlineAttr>();
  if (Indirection) {
    // Overriders all have one name.
    if (const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
        Method && Method->isVirtual())
      Site.Callee = Method->getParent()->getNameAsString() + "::" + Name;
    Site.Obstacle = problemAt(
        Current.Text, inUserCode(Current, At), Problem::Callee,
        "'" + Site.Callee + "' cannot be expanded here: it is reached by " +
            Indirection,
        "cut in the caller, or call it by its name");
  } else if (Current.isWithin(Callee)) {
    Site.Obstacle = model::recursionOf(
        Name, locate(Current.Text.sources(), inUserCode(Current, At)));
  } else {
    Site.Obstacle = placeInText(Current, Callee, Source, Bindings, Site);
  }
  if (!Site.Obstacle && !Site.IsAlwaysExpanded &&
      Current.Shared.Summaries.forbidsCuts(Callee))
    Site.Obstacle = problemAt(Current.Text, At, Problem::Limit,
                              "'" + Name + "' cannot be expanded: more than " +
                                  Twine(CallGraph::MostPathsToCut) +
                                  " paths of calls lead to it",
                              "cut in a caller, or call it in a loop");
  Activation Entered(Current, Callee, At,
                     Current.Shared.Anchors.pointOf(Site.EarliestAnchor));
  Entered.HasText = !Site.Obstacle;
  Entered.StaysCall = !Entered.HasText;
  Site.Body =
      startStatement(Current, model::Shape::Block, Callee->getBeginLoc(), {});
  Entered.Body = Site.Body.Id;
  addResultOf(Entered, Source, Site);

  // Calls in the arguments of a callee that stays a call can still be expanded.
  for (const Binding &Bound : Bindings)
    if (const Expr *Temporary = boundTemporary(Bound.Type, Bound.Argument);
        Temporary && !Entered.HasText)
      Current.Shared.BoundToReferences.insert(unwrap(Temporary));
  Site.FirstLocal = Current.Model.Variables.size();
  nameSelf(Entered);
  bindParameters(Current, Bindings, Entered, Site.Body);
  for (Statement &Declared : declareEnclosure(Entered)) {
    Declared.IsParameter = true;
    Site.Body.Children.push_back(std::move(Declared));
  }
  if (!Entered.HasText)
    return finishUnexpanded(Entered, std::move(Site));
  fillBody(Entered, Site);
  return finishCall(Current, std::move(Site), make(Operation::Sequence));
}

} // namespace ksplit::frontend

#include "frontend/lower/statements/Branches.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/expressions/Initializers.h"
#include "frontend/lower/expressions/Values.h"
#include "frontend/lower/state/Refusals.h"
#include "frontend/lower/statements/Declarations.h"
#include "frontend/lower/statements/Destructors.h"
#include "frontend/lower/statements/StatementText.h"
#include "frontend/lower/statements/Statements.h"
#include "support/RuntimeNames.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;
using model::Shape;

Statement lowerCondition(Activation &Current, const Expr *Test, Span Source) {
  return lowerCode(Current, Test->getBeginLoc(), Source,
                   [&] { return lowerValue(Current, Test); });
}

Statement lowerIf(Activation &Current, const IfStmt *Source, Span Whole) {
  Statement If =
      startStatement(Current, Shape::If, Source->getBeginLoc(), Whole);
  auto TokenAt = [&](SourceLocation At) {
    return Whole ? Current.Text.outerSpan(At) : Span();
  };
  Span Close = TokenAt(Source->getRParenLoc());
  Span Test{Close.File, TokenAt(Source->getLParenLoc()).End, Close.Begin};

  // What the header declares becomes a statement in a scope around the `if`.
  Statement Scope =
      startStatement(Current, Shape::Block, Source->getBeginLoc(), Whole);
  Current.Scopes.emplace_back();
  for (const Stmt *Start :
       {Source->getInit(),
        static_cast<const Stmt *>(Source->getConditionVariableDeclStmt())})
    if (Start && !destroyedObjects(Start).empty())
      Scope.Children.push_back(
          lowerCode(Current, Start->getBeginLoc(), {}, [&] {
            return refuseUnsupported(Current, Start->getBeginLoc(),
                                     "a destructor in an if's header");
          }));
  if (const Stmt *Start = Source->getInit()) {
    Scope.Children.push_back(lowerStatement(Current, Start));
    Test.Begin = spanOf(Current, Start).End;
  }
  if (const DeclStmt *Declared = Source->getConditionVariableDeclStmt()) {
    Scope.Children.push_back(lowerDeclarations(Current, Declared, Test));
    Scope.Children.back().Text += ";";
    Test = TokenAt(Source->getConditionVariable()->getLocation());
  }

  if (auto Taken = Source->getNondiscardedCase(Current.Context)) {
    // The other branch may be invalid outside its template.
    Current.Rewritten += !Current.IsVerbatim;
    Scope.Children.push_back(lowerBranch(
        Current, *Taken,
        *Taken == Source->getThen() ? Close : TokenAt(Source->getElseLoc())));
  } else {
    If.Children.push_back(lowerCondition(Current, Source->getCond(), Test));
    If.Children.push_back(lowerBranch(Current, Source->getThen(), Close));
    If.Children.push_back(lowerBranch(
        Current, Source->getElse(),
        Source->getElse() ? TokenAt(Source->getElseLoc()) : Span()));
    if (!Scope.Children.empty())
      If.Text.clear();
    Scope.Children.push_back(std::move(If));
  }
  Current.Scopes.pop_back();
  return Scope.Children.size() == 1 ? std::move(Scope.Children.front())
                                    : std::move(Scope);
}

Statement lowerSwitch(Activation &Current, const SwitchStmt *Source,
                      Span Whole) {
  Statement Switch =
      startStatement(Current, Shape::Switch, Source->getBeginLoc(), Whole);
  Span Selector;
  if (Whole)
    Selector = {Whole.File, Current.Text.outerSpan(Source->getLParenLoc()).End,
                Current.Text.outerSpan(Source->getRParenLoc()).Begin};
  Switch.Children.push_back(
      lowerCode(Current, Source->getLParenLoc(), Selector, [&] {
        Expression Sequence = make(Operation::Sequence);
        for (const Stmt *Start :
             {Source->getInit(), static_cast<const Stmt *>(
                                     Source->getConditionVariableDeclStmt())})
          if (Start)
            Sequence.Operands.push_back(lowerByKind(Current, Start, {}).Code);
        Sequence.Operands.push_back(lowerValue(Current, Source->getCond()));
        return Sequence;
      }));
  Current.Breaks.push_back(Switch.Id);
  Switch.Children.push_back(lowerBranch(Current, Source->getBody(), {}));
  Current.Breaks.pop_back();
  if (!Switch.Children.back().Indivisible && hasOnlyTopLevelCases(Source))
    return Switch;

  // A label that is not among the body's own statements hides the order.
  Statement Group =
      startStatement(Current, Shape::Block, Source->getBeginLoc(), Whole);
  Group.IsScope = false;
  Group.IsUnstructured = true;
  Group.Indivisible = Switch.Children.back().Indivisible == model::Bond::Goto
                          ? model::Bond::Goto
                          : model::Bond::NestedLabels;
  Group.Children.push_back(std::move(Switch));
  return Group;
}

/// What must stand before the parenthesized \p Returned for an assignment to
/// make the value that a return does, if anything must.
static std::optional<std::string> wrapperOf(const Expr *Returned, QualType Type,
                                            const std::string &TypeText) {
  const Expr *Written = Returned->IgnoreUnlessSpelledInSource();
  if (const auto *Binary = dyn_cast<BinaryOperator>(Written);
      Binary && Binary->isCommaOp())
    return "";
  if (Type->isReferenceType() || !Written->getType()->isRecordType())
    return std::nullopt;
  // A constructor template can be a better match than the copy constructor.
  if (ASTContext::hasSameUnqualifiedType(Written->getType(), Type)) {
    const auto *Construction = dyn_cast<CXXConstructExpr>(unwrap(Returned));
    if (Construction && Construction != Written &&
        !Construction->getConstructor()->isCopyOrMoveConstructor())
      return inRuntime("Identity<") + TypeText + ">";
    return std::nullopt;
  }
  // A local that is returned is converted as an rvalue.
  if (isa<DeclRefExpr>(Written) && anyBelow(Returned, [&](const Stmt *Node) {
        const auto *Cast = dyn_cast<ImplicitCastExpr>(Node);
        return Cast && Cast->isXValue() &&
               Cast->getSubExpr()->IgnoreParens() == Written;
      }))
    return inRuntime("move");
  return std::nullopt;
}

Statement lowerResult(Activation &Current, VariableId Result, QualType Type,
                      const Expr *Returned, SourceLocation At, Span Source) {
  if (Result == model::None)
    return lowerCode(
        Current, At, Source, [&] { return lowerEffects(Current, Returned); },
        "", ";");
  const std::string &Name = Current.Model.Variables[Result].Name;
  std::string Prefix =
      Type->isReferenceType()
          ? Name + " = " + inRuntime("addressOf<") +
                Current.Names.declare(Type.getNonReferenceType()) + ">("
      : Type->isScalarType() ? Name + " = "
                             : inRuntime("assign(") + Name + ", ";
  std::string Suffix = Type->isScalarType() ? ";" : ");";
  if (std::optional<std::string> Opening =
          wrapperOf(Returned, Type, Current.Model.Variables[Result].Type)) {
    Prefix += *Opening + "(";
    Suffix = ")" + Suffix;
  }
  return lowerCode(
      Current, At, Source,
      [&] {
        Current.Mentions.push_back(Result);
        return lowerInitializer(Current, addressOf(Result), Type, Returned);
      },
      Prefix, Suffix);
}

Statement lowerReturn(Activation &Current, const ReturnStmt *Source,
                      Span Whole) {
  Statement Leave =
      startStatement(Current, Shape::Jump, Source->getBeginLoc(), {});
  Leave.Target = Current.Body;
  if (Current.Caller)
    ++Current.Rewritten;
  const Expr *Returned = Source->getRetValue();
  if (!Returned)
    return afterDestructors(Current, std::move(Leave), Source->getBeginLoc());

  Statement Group =
      startStatement(Current, Shape::Block, Source->getBeginLoc(), Whole);
  Group.IsScope = false;
  Span Operand;
  if (Whole)
    Operand = {Whole.File, Current.Text.tokens(Whole)[1].Begin,
               Current.Text.tokens(Whole).back().Kind == tok::semi
                   ? Whole.End - 1
                   : Whole.End};
  Group.Children.push_back(
      lowerResult(Current, Current.Result, Current.Function->getReturnType(),
                  Returned, Source->getBeginLoc(), Operand));
  Group.Children.push_back(
      afterDestructors(Current, std::move(Leave), Source->getBeginLoc()));
  return Group;
}

} // namespace ksplit::frontend

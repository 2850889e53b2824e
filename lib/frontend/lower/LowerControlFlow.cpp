// Branches and returns.
#include "frontend/lower/Lowering.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;
using model::Shape;

model::Statement Lowering::lowerCondition(const Expr *Test, Span Source) {
  return lowerCode(Test->getBeginLoc(), Source, [&] { return value(Test); });
}

model::Statement Lowering::lowerIf(const IfStmt *Source, Span Whole) {
  Statement Made = start(Shape::If, Source->getBeginLoc(), Whole);
  auto TokenAt = [&](SourceLocation At) {
    return Whole ? Text.outerSpan(At) : Span();
  };
  Span Close = TokenAt(Source->getRParenLoc());
  Span Test{Close.File, TokenAt(Source->getLParenLoc()).End, Close.Begin};

  // What the header declares becomes a statement in a scope around the `if`.
  Statement Scope = start(Shape::Block, Source->getBeginLoc(), Whole);
  Current->Scopes.emplace_back();
  for (const Stmt *Start :
       {Source->getInit(),
        static_cast<const Stmt *>(Source->getConditionVariableDeclStmt())})
    if (Start && !destroyedObjects(Start).empty())
      Scope.Children.push_back(lowerCode(Start->getBeginLoc(), {}, [&] {
        return unsupported(Start->getBeginLoc(),
                           "a destructor in an if's header");
      }));
  if (const Stmt *Start = Source->getInit()) {
    Scope.Children.push_back(lowerStatement(Start));
    Test.Begin = spanOf(Start).End;
  }
  if (const DeclStmt *Declared = Source->getConditionVariableDeclStmt()) {
    Scope.Children.push_back(lowerDeclarations(Declared, Test));
    Scope.Children.back().Text += ";";
    Test = TokenAt(Source->getConditionVariable()->getLocation());
  }

  if (auto Taken = Source->getNondiscardedCase(Context)) {
    // The other branch may be invalid outside its template.
    Current->Rewritten += !Current->IsVerbatim;
    Scope.Children.push_back(lowerBranch(
        *Taken,
        *Taken == Source->getThen() ? Close : TokenAt(Source->getElseLoc())));
  } else {
    Made.Children.push_back(lowerCondition(Source->getCond(), Test));
    Made.Children.push_back(lowerBranch(Source->getThen(), Close));
    Made.Children.push_back(lowerBranch(
        Source->getElse(),
        Source->getElse() ? TokenAt(Source->getElseLoc()) : Span()));
    if (!Scope.Children.empty())
      Made.Text.clear();
    Scope.Children.push_back(std::move(Made));
  }
  Current->Scopes.pop_back();
  return Scope.Children.size() == 1 ? std::move(Scope.Children.front())
                                    : std::move(Scope);
}

model::Statement Lowering::lowerSwitch(const SwitchStmt *Source, Span Whole) {
  Statement Made = start(Shape::Switch, Source->getBeginLoc(), Whole);
  Span Selector;
  if (Whole)
    Selector = {Whole.File, Text.outerSpan(Source->getLParenLoc()).End,
                Text.outerSpan(Source->getRParenLoc()).Begin};
  Made.Children.push_back(lowerCode(Source->getLParenLoc(), Selector, [&] {
    Expression All = make(Operation::Sequence);
    for (const Stmt *Start :
         {Source->getInit(),
          static_cast<const Stmt *>(Source->getConditionVariableDeclStmt())})
      if (Start)
        All.Operands.push_back(lowerByKind(Start, {}).Code);
    All.Operands.push_back(value(Source->getCond()));
    return All;
  }));
  Current->Breaks.push_back(Made.Id);
  Made.Children.push_back(lowerBranch(Source->getBody(), {}));
  Current->Breaks.pop_back();
  if (!Made.Children.back().Indivisible && hasOnlyTopLevelCases(Source))
    return Made;

  // A label that is not among the body's own statements hides the order.
  Statement Group = start(Shape::Block, Source->getBeginLoc(), Whole);
  Group.IsScope = false;
  Group.IsUnstructured = true;
  Group.Indivisible = Made.Children.back().Indivisible == model::Bond::Goto
                          ? model::Bond::Goto
                          : model::Bond::NestedLabels;
  Group.Children.push_back(std::move(Made));
  return Group;
}

/// What must stand before the parenthesized \p Given for an assignment to make
/// the value that a return does, if anything must.
static std::optional<std::string> wrapperOf(const Expr *Given, QualType Type,
                                            const std::string &TypeText) {
  const Expr *Written = Given->IgnoreUnlessSpelledInSource();
  if (const auto *Binary = dyn_cast<BinaryOperator>(Written);
      Binary && Binary->isCommaOp())
    return "";
  if (Type->isReferenceType() || !Written->getType()->isRecordType())
    return std::nullopt;
  // A constructor template can be a better match than the copy constructor.
  if (ASTContext::hasSameUnqualifiedType(Written->getType(), Type)) {
    const auto *Made = dyn_cast<CXXConstructExpr>(unwrap(Given));
    if (Made && Made != Written &&
        !Made->getConstructor()->isCopyOrMoveConstructor())
      return "ksplit2::Identity<" + TypeText + ">";
    return std::nullopt;
  }
  // A local that is returned is converted as an rvalue.
  if (isa<DeclRefExpr>(Written) && anyBelow(Given, [&](const Stmt *Each) {
        const auto *Cast = dyn_cast<ImplicitCastExpr>(Each);
        return Cast && Cast->isXValue() &&
               Cast->getSubExpr()->IgnoreParens() == Written;
      }))
    return "ksplit2::move";
  return std::nullopt;
}

model::Statement Lowering::lowerResult(VariableId Result, QualType Type,
                                       const Expr *Given, SourceLocation At,
                                       Span Source) {
  if (Result == model::None)
    return lowerCode(At, Source, [&] { return evaluate(Given); }, "", ";");
  const std::string &Name = Out->Variables[Result].Name;
  std::string Prefix =
      Type->isReferenceType()
          ? Name + " = ksplit2::addressOf<" +
                Current->Names.declare(Type.getNonReferenceType()) + ">("
      : Type->isScalarType() ? Name + " = "
                             : "ksplit2::assign(" + Name + ", ";
  std::string Suffix = Type->isScalarType() ? ";" : ");";
  if (std::optional<std::string> Opening =
          wrapperOf(Given, Type, Out->Variables[Result].Type)) {
    Prefix += *Opening + "(";
    Suffix = ")" + Suffix;
  }
  return lowerCode(
      At, Source,
      [&] {
        Current->Mentions.push_back(Result);
        return initialize(addressOf(Result), Type, Given);
      },
      Prefix, Suffix);
}

model::Statement Lowering::lowerReturn(const ReturnStmt *Source, Span Whole) {
  Statement Leave = start(Shape::Jump, Source->getBeginLoc(), {});
  Leave.Target = Current->Body;
  if (Current->Caller)
    ++Current->Rewritten;
  const Expr *Returned = Source->getRetValue();
  if (!Returned)
    return Leave;

  Statement Group = start(Shape::Block, Source->getBeginLoc(), Whole);
  Group.IsScope = false;
  Span Operand;
  if (Whole)
    Operand = {Whole.File, Text.tokens(Whole)[1].Begin,
               Text.tokens(Whole).back().Kind == tok::semi ? Whole.End - 1
                                                           : Whole.End};
  Group.Children.push_back(
      lowerResult(Current->Result, Current->Function->getReturnType(), Returned,
                  Source->getBeginLoc(), Operand));
  Group.Children.push_back(std::move(Leave));
  return Group;
}

} // namespace ksplit::frontend

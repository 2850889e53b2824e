#include "frontend/lower/statements/Loops.h"
#include "frontend/lower/Packs.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/expressions/Values.h"
#include "frontend/lower/state/Refusals.h"
#include "frontend/lower/statements/Ranges.h"
#include "frontend/lower/statements/StatementText.h"
#include "frontend/lower/statements/Statements.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;
using model::Shape;

static std::optional<model::HeaderParts>
splitHeader(Activation &Current, const Stmt *Source, Span Header) {
  const auto *For = dyn_cast<ForStmt>(Source);
  if (isa<CXXForRangeStmt>(Source) || (For && For->getConditionVariable()))
    return std::nullopt;
  ArrayRef<SourceText::Token> Tokens = Current.Text.tokens(Header);
  Tokens =
      Tokens.drop_back(isa<DoStmt>(Source) && Tokens.back().Kind == tok::semi);
  if (Source->getBeginLoc().isFileID() && Tokens.back().Kind == tok::r_paren) {
    // Where the parts start, and where the last ends.
    std::vector<unsigned> Borders = {Tokens[1].End};
    int Depth = 0;
    for (const SourceText::Token &Lexeme : Tokens) {
      Depth += (Lexeme.Kind == tok::l_brace) - (Lexeme.Kind == tok::r_brace);
      if (Lexeme.Kind == tok::semi && Depth == 0)
        Borders.push_back(Lexeme.End);
    }
    Borders.push_back(Tokens.back().End);
    auto Part = [&](size_t Index) {
      return StringRef(Current.Text.text({Header.File, Borders[Index],
                                          Borders[Index + 1] - 1},
                                         Current.Changes))
          .trim(" \t")
          .str();
    };
    if (Borders.size() == (For ? 4 : 2))
      return For ? model::HeaderParts{Part(1), Part(2)}
                 : model::HeaderParts{Part(0)};
  }
  // A macro wrote it. Its expansion would lack the edits that move a callee.
  if (!For || Current.Caller ||
      Current.Text.exactSpan({For->getForLoc(), For->getRParenLoc()}).End !=
          Header.End)
    return std::nullopt;
  auto Print = [&](const Expr *Part) {
    std::string Printed;
    llvm::raw_string_ostream Stream(Printed);
    if (Part)
      Part->printPretty(Stream, nullptr, Current.Context.getPrintingPolicy());
    return Printed;
  };
  return model::HeaderParts{Print(For->getCond()), Print(For->getInc())};
}

/// `k < count(n)` may give a number of iterations, and must stay to do so.
static bool boundsCounter(Activation &Current, const Expr *Test) {
  const auto *Compared = dyn_cast<BinaryOperator>(Test->IgnoreParens());
  return Compared && Compared->isRelationalOp() &&
         Compared->getLHS()->getType()->isIntegerType() &&
         llvm::any_of(Compared->children(), [&](const Stmt *Side) {
           const auto *Name =
               dyn_cast<DeclRefExpr>(cast<Expr>(Side)->IgnoreParenImpCasts());
           const auto *Counter =
               Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
           return Counter && !Current.isUnchanging(Counter);
         });
}

static bool hasOwnContinue(const Stmt *Part) {
  return Part && !bodyOfLoop(Part) &&
         (isa<ContinueStmt>(Part) ||
          llvm::any_of(Part->children(), hasOwnContinue));
}

/// The condition, if it should move into the body for its calls' sake.
static const Expr *movableTest(Activation &Current, const Stmt *Source,
                               Span Header) {
  const Expr *Test = nullptr;
  if (const auto *For = dyn_cast<ForStmt>(Source))
    Test = For->getCond();
  else if (const auto *While = dyn_cast<WhileStmt>(Source))
    Test = While->getConditionVariable() ? nullptr : While->getCond();
  else if (!hasOwnContinue(bodyOfLoop(Source)))
    Test = cast<DoStmt>(Source)->getCond();
  if (!Test || !Current.Shared.Syntax.callsStatements(Test) ||
      boundsCounter(Current, Test) || Source->getBeginLoc().isMacroID() ||
      anyBelow(Test, llvm::IsaPred<StmtExpr>))
    return nullptr;
  Span Written = Current.Text.exactSpan(Test->getSourceRange());
  return Written && Header.contains(Written) && Written.End < Header.End &&
                 !isPartOfExpansion(Current, Written)
             ? Test
             : nullptr;
}

static Statement lowerExit(Activation &Current, const Expr *Test,
                           model::StatementId Loop) {
  SourceLocation At = Test->getBeginLoc();
  Statement Exit = startStatement(Current, Shape::If, At, {});
  // A class or an enumeration may have a ! of its own.
  bool IsPlain =
      Test->IgnoreUnlessSpelledInSource()->getType()->isBuiltinType();
  Exit.Children.push_back(lowerCode(
      Current, At, Current.Text.exactSpan(Test->getSourceRange()),
      [&] {
        Expression Opposite =
            makeOf(Operation::Compute, 0, lowerValue(Current, Test));
        Opposite.IsOperator = true;
        Opposite.Text = "!";
        return Opposite;
      },
      IsPlain ? "!(" : "!bool((", IsPlain ? ")" : "))"));
  for (int Arm = 0; Arm < 2; ++Arm)
    Exit.Children.push_back(startStatement(Current, Shape::Block, At, {}));
  Exit.Children[1].Children.push_back(
      startStatement(Current, Shape::Jump, At, {}));
  Exit.Children[1].Children.back().Target = Loop;
  return Exit;
}

static void countIterations(Activation &Current, const ForStmt *Source,
                            Statement &Loop) {
  const auto *Test = dyn_cast_or_null<BinaryOperator>(Source->getCond());
  if (!Test || !Test->isComparisonOp() || !Source->getInc())
    return;
  const Expr *First = nullptr;
  if (const auto *Declared = dyn_cast_or_null<DeclStmt>(Source->getInit())) {
    if (const auto *Counter = dyn_cast<VarDecl>(*Declared->decl_begin()))
      First = Counter->getInit();
  } else if (const auto *Assigned =
                 dyn_cast_or_null<BinaryOperator>(Source->getInit())) {
    First = Assigned->getRHS();
  }
  int64_t Stride = 0;
  if (const auto *Unit = dyn_cast<UnaryOperator>(Source->getInc())) {
    Stride = Unit->isIncrementOp() ? 1 : -1;
  } else if (const auto *By =
                 dyn_cast<CompoundAssignOperator>(Source->getInc());
             By && (By->getOpcode() == BO_AddAssign ||
                    By->getOpcode() == BO_SubAssign)) {
    if (auto Amount = By->getRHS()->getIntegerConstantExpr(Current.Context))
      Stride =
          Amount->getExtValue() * (By->getOpcode() == BO_AddAssign ? 1 : -1);
  }
  if (!First || !Stride || !First->getType()->isIntegerType() ||
      First->HasSideEffects(Current.Context) ||
      Test->HasSideEffects(Current.Context))
    return;
  llvm::SaveAndRestore Enter(Current.Within, HostStatement{});
  bool IncludesBound = Test->getOpcode() == BO_LE || Test->getOpcode() == BO_GE;
  Loop.Stride = Stride;
  Loop.Span =
      makeOf(Operation::Add, 0,
             makeOf(Operation::Subtract, 0, lowerValue(Current, Test->getRHS()),
                    lowerValue(Current, First)),
             integer(IncludesBound ? Stride : 0));
}

Statement lowerLoop(Activation &Current, const Stmt *Source, Span Whole) {
  Statement Loop =
      startStatement(Current, Shape::Loop, Source->getBeginLoc(), Whole);
  std::vector<const Stmt *> Starts;
  std::vector<const Stmt *> Tests;
  std::vector<const Stmt *> Steps;
  if (const auto *For = dyn_cast<ForStmt>(Source)) {
    Starts = {For->getInit()};
    Tests = {For->getConditionVariableDeclStmt(), For->getCond()};
    Steps = {For->getInc()};
  } else if (const auto *Range = dyn_cast<CXXForRangeStmt>(Source)) {
    Starts = {Range->getInit(), Range->getRangeStmt(), Range->getBeginStmt(),
              Range->getEndStmt()};
    Tests = {Range->getLoopVarStmt(), Range->getCond()};
    Steps = {Range->getInc()};
  } else if (const auto *While = dyn_cast<WhileStmt>(Source)) {
    Tests = {While->getConditionVariableDeclStmt(), While->getCond()};
  } else {
    Tests = {cast<DoStmt>(Source)->getCond()};
    Loop.TestsLast = true;
  }

  const Stmt *Body = bodyOfLoop(Source);
  Span Header = Whole;
  Span BeforeBody = Whole;
  if (Whole && Loop.TestsLast) {
    Header.Begin =
        Current.Text.outerSpan(cast<DoStmt>(Source)->getWhileLoc()).Begin;
    BeforeBody = Current.Text.outerSpan(Source->getBeginLoc());
  } else if (Whole) {
    // A pragma before the body is the body's.
    Span Inner = Current.Text.outerSpan(withoutAttributes(Body)->getBeginLoc());
    ArrayRef<SourceText::Token> Tokens =
        Current.Text.tokens({Whole.File, Whole.Begin, Inner.Begin});
    Tokens = Tokens.take_until([](const SourceText::Token &Lexeme) {
      return Lexeme.Kind == tok::hash;
    });
    BeforeBody.End = Header.End = Tokens.back().End;
  }
  if (Whole) {
    Loop.Header = Current.Text.text(Header, Current.Changes);
    Loop.Resumed = splitHeader(Current, Source, Header);
  }

  if (const auto *Range = dyn_cast<CXXForRangeStmt>(Source);
      Range && canWriteOut(Range, Header))
    return lowerRange(Current, Range, Header, std::move(Loop));
  const Expr *Moved =
      Loop.Resumed ? movableTest(Current, Source, Header) : nullptr;

  SourceLocation At = Source->getBeginLoc();
  Current.Scopes.emplace_back();
  Loop.Children.push_back(lowerHeaderPart(Current, At, Starts));
  std::optional<Statement> Exit;
  if (Moved) {
    Span Test = Current.Text.exactSpan(Moved->getSourceRange());
    Loop.Header =
        Current.Text.text({Header.File, Header.Begin, Test.Begin},
                          Current.Changes) +
        "true" +
        Current.Text.text({Header.File, Test.End, Header.End}, Current.Changes);
    Loop.Resumed->Test = "true";
    Loop.Children.push_back(lowerHeaderPart(Current, At, {}));
    Exit = lowerExit(Current, Moved, Loop.Id);
  } else {
    Loop.Children.push_back(lowerHeaderPart(Current, At, Tests));
  }
  addMentions(Current, Header, Loop.Children.back());
  Statement Step = lowerHeaderPart(Current, At, Steps);
  if (const auto *For = dyn_cast<ForStmt>(Source))
    countIterations(Current, For, Loop);
  Statement Iteration = lowerLoopBody(Current, Body, BeforeBody, Loop.Id);
  if (Exit && Loop.TestsLast) {
    // The body's names may hide those of the condition.
    Statement Outer =
        startStatement(Current, Shape::Block, Body->getBeginLoc(), {});
    Outer.LastLine = Loop.LastLine;
    Outer.Children.push_back(std::move(Iteration));
    Outer.Children.push_back(std::move(*Exit));
    Iteration = std::move(Outer);
  } else if (Exit) {
    Iteration.Text.clear();
    Iteration.Children.insert(Iteration.Children.begin(), std::move(*Exit));
  }
  Loop.Children.push_back(std::move(Iteration));
  Loop.Children.push_back(std::move(Step));
  Current.Scopes.pop_back();
  return Loop;
}

Statement lowerHeaderPart(Activation &Current, SourceLocation At,
                          ArrayRef<const Stmt *> Parts) {
  Statement Part = startStatement(Current, Shape::Code, At, {});
  Part.Code = make(Operation::Sequence);
  llvm::SaveAndRestore Enter(Current.IsVerbatim, true);
  for (const Stmt *Clause : Parts) {
    if (!Clause)
      continue;
    if (!destroyedObjects(Clause).empty())
      Part.Code.Operands.push_back(refuseUnsupported(
          Current, Clause->getBeginLoc(), "a destructor in a loop's header"));
    Statement Piece = lowerByKind(Current, Clause, {});
    Part.Code.Operands.push_back(std::move(Piece.Code));
    llvm::append_range(Part.Declares, Piece.Declares);
    llvm::append_range(Part.Mentions, Piece.Mentions);
  }
  return Part;
}

Statement lowerLoopBody(Activation &Current, const Stmt *Source, Span Before,
                        model::StatementId Loop) {
  Current.Breaks.push_back(Loop);
  Current.Continues.push_back(Loop);
  Statement Body = lowerBranch(Current, Source, Before);
  Current.Continues.pop_back();
  Current.Breaks.pop_back();
  return Body;
}

} // namespace ksplit::frontend

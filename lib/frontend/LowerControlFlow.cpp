// Branches, loops and returns.
#include "frontend/Lowering.h"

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
  VariableId Result = Current->Result;
  QualType Type = Current->Function->getReturnType();
  std::string Prefix;
  std::string Suffix = ";";
  if (Result != model::None) {
    const std::string &Name = Out->Variables[Result].Name;
    Prefix = Type->isReferenceType()
                 ? Name + " = ksplit::addressOf<" +
                       Current->Names.declare(Type.getNonReferenceType()) + ">("
             : Type->isScalarType() ? Name + " = "
                                    : "ksplit::assign(" + Name + ", ";
    Suffix = Type->isScalarType() ? ";" : ");";
  }
  Group.Children.push_back(lowerCode(
      Source->getBeginLoc(), Operand,
      [&] {
        if (Result == model::None)
          return evaluate(Returned);
        Current->Mentions.push_back(Result);
        return initialize(addressOf(Result), Type, Returned);
      },
      Prefix, Suffix));
  Group.Children.push_back(std::move(Leave));
  return Group;
}

std::optional<model::HeaderParts> Lowering::splitHeader(const Stmt *Source,
                                                        Span Header) {
  const auto *For = dyn_cast<ForStmt>(Source);
  if (isa<CXXForRangeStmt>(Source) || (For && For->getConditionVariable()))
    return std::nullopt;
  ArrayRef<SourceText::Token> Tokens = Text.tokens(Header);
  Tokens =
      Tokens.drop_back(isa<DoStmt>(Source) && Tokens.back().Kind == tok::semi);
  if (Source->getBeginLoc().isFileID() && Tokens.back().Kind == tok::r_paren) {
    // Where the parts start, and where the last ends.
    std::vector<unsigned> Borders = {Tokens[1].End};
    int Depth = 0;
    for (const SourceText::Token &Each : Tokens) {
      Depth += (Each.Kind == tok::l_brace) - (Each.Kind == tok::r_brace);
      if (Each.Kind == tok::semi && Depth == 0)
        Borders.push_back(Each.End);
    }
    Borders.push_back(Tokens.back().End);
    auto Part = [&](size_t Index) {
      return StringRef(Text.text({Header.File, Borders[Index],
                                  Borders[Index + 1] - 1},
                                 Current->Changes))
          .trim(" \t")
          .str();
    };
    if (Borders.size() == (For ? 4 : 2))
      return For ? model::HeaderParts{Part(1), Part(2)}
                 : model::HeaderParts{Part(0)};
  }
  // A macro wrote it. Its expansion would lack the edits that move a callee.
  if (!For || Current->Caller ||
      Text.exactSpan({For->getForLoc(), For->getRParenLoc()}).End != Header.End)
    return std::nullopt;
  auto Print = [&](const Expr *Part) {
    std::string Printed;
    llvm::raw_string_ostream Stream(Printed);
    if (Part)
      Part->printPretty(Stream, nullptr, Context.getPrintingPolicy());
    return Printed;
  };
  return model::HeaderParts{Print(For->getCond()), Print(For->getInc())};
}

model::Statement Lowering::lowerLoop(const Stmt *Source, Span Whole) {
  Statement Made = start(Shape::Loop, Source->getBeginLoc(), Whole);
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
    Made.TestsLast = true;
  }

  const Stmt *Body = bodyOfLoop(Source);
  Span Header = Whole;
  Span BeforeBody = Whole;
  if (Whole && Made.TestsLast) {
    Header.Begin = Text.outerSpan(cast<DoStmt>(Source)->getWhileLoc()).Begin;
    BeforeBody = Text.outerSpan(Source->getBeginLoc());
  } else if (Whole) {
    // A pragma before the body is the body's.
    Span Inner = Text.outerSpan(withoutAttributes(Body)->getBeginLoc());
    ArrayRef<SourceText::Token> Tokens =
        Text.tokens({Whole.File, Whole.Begin, Inner.Begin});
    Tokens = Tokens.take_until(
        [](const SourceText::Token &Each) { return Each.Kind == tok::hash; });
    BeforeBody.End = Header.End = Tokens.back().End;
  }
  if (Whole) {
    Made.Header = Text.text(Header, Current->Changes);
    Made.Resumed = splitHeader(Source, Header);
  }

  Current->Scopes.emplace_back();
  auto LowerPart = [&](ArrayRef<const Stmt *> Parts) {
    Statement Part = start(Shape::Code, Source->getBeginLoc(), {});
    Part.Code = make(Operation::Sequence);
    llvm::SaveAndRestore Enter(Current->IsVerbatim, true);
    for (const Stmt *Each : Parts) {
      if (!Each)
        continue;
      if (!destroyedObjects(Each).empty())
        Part.Code.Operands.push_back(unsupported(
            Each->getBeginLoc(), "a destructor in a loop's header"));
      Statement Piece = lowerByKind(Each, {});
      Part.Code.Operands.push_back(std::move(Piece.Code));
      llvm::append_range(Part.Declares, Piece.Declares);
      llvm::append_range(Part.Mentions, Piece.Mentions);
    }
    return Part;
  };
  Made.Children.push_back(LowerPart(Starts));
  Made.Children.push_back(LowerPart(Tests));
  addMentions(Header, Made.Children.back());
  Statement Step = LowerPart(Steps);
  if (const auto *For = dyn_cast<ForStmt>(Source))
    countIterations(For, Made);
  Current->Breaks.push_back(Made.Id);
  Current->Continues.push_back(Made.Id);
  Made.Children.push_back(lowerBranch(Body, BeforeBody));
  Current->Continues.pop_back();
  Current->Breaks.pop_back();
  Made.Children.push_back(std::move(Step));
  Current->Scopes.pop_back();
  return Made;
}

void Lowering::countIterations(const ForStmt *Source, Statement &Loop) {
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
    if (auto Amount = By->getRHS()->getIntegerConstantExpr(Context))
      Stride =
          Amount->getExtValue() * (By->getOpcode() == BO_AddAssign ? 1 : -1);
  }
  if (!First || !Stride || !First->getType()->isIntegerType() ||
      First->HasSideEffects(Context) || Test->HasSideEffects(Context))
    return;
  llvm::SaveAndRestore Enter(Current->Within, Host{});
  bool IncludesBound = Test->getOpcode() == BO_LE || Test->getOpcode() == BO_GE;
  Loop.Stride = Stride;
  Loop.Span = makeOf(
      Operation::Add, 0,
      makeOf(Operation::Subtract, 0, value(Test->getRHS()), value(First)),
      integer(IncludesBound ? Stride : 0));
}

} // namespace ksplit::frontend

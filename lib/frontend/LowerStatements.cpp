// Statements: their structure, and the text that belongs to each.
#include "frontend/Lowering.h"

namespace ksplit::frontend {
using namespace clang;
using model::Operation;
using model::Shape;

namespace {

/// A loop's pragma is an attribute to Clang, and part of the Lead here.
const Stmt *withoutAttributes(const Stmt *Source) {
  while (const auto *Attributed = dyn_cast<AttributedStmt>(Source))
    Source = Attributed->getSubStmt();
  return Source;
}

/// `case 1: case 2: x;` is one statement to Clang, and three here.
void flatten(const Stmt *Source, std::vector<const Stmt *> &Out) {
  Source = withoutAttributes(Source);
  if (!isa<NullStmt>(Source))
    Out.push_back(Source);
  if (const auto *Case = dyn_cast<SwitchCase>(Source))
    flatten(Case->getSubStmt(), Out);
}

void collectLabels(const Stmt *Source, std::set<const LabelDecl *> &Defined,
                   std::set<const LabelDecl *> &Used) {
  if (const auto *Label = dyn_cast_or_null<LabelStmt>(Source))
    Defined.insert(Label->getDecl());
  if (const auto *Goto = dyn_cast_or_null<GotoStmt>(Source))
    Used.insert(Goto->getLabel());
  if (Source && !isa<Expr>(Source))
    for (const Stmt *Child : Source->children())
      collectLabels(Child, Defined, Used);
}

/// True if a label and all its gotos lie in one block within \p Source, which
/// then ties them together itself.
bool holdsGotoInOnePart(const Stmt *Source, const LabelDecl *Label) {
  if (isa<CompoundStmt>(Source))
    return true;
  const Stmt *Only = nullptr;
  for (const Stmt *Child : Source->children()) {
    std::set<const LabelDecl *> Seen;
    collectLabels(Child, Seen, Seen);
    if (Seen.contains(Label) && std::exchange(Only, Child))
      return false;
  }
  return Only && !isa<LabelStmt>(Source) && holdsGotoInOnePart(Only, Label);
}

/// The variables of a declaration whose destructors do something.
std::vector<const VarDecl *> destroyedObjects(const Stmt *Source) {
  std::vector<const VarDecl *> Objects;
  if (const auto *Declarations = dyn_cast<DeclStmt>(Source))
    for (const Decl *Each : Declarations->decls()) {
      const auto *Variable = dyn_cast<VarDecl>(Each);
      if (!Variable || !Variable->hasLocalStorage())
        continue;
      QualType Type = Variable->getType();
      if (destructionMatters(boundTemporary(Type, Variable->getInit())
                                 ? Type.getNonReferenceType()
                                 : Type))
        Objects.push_back(Variable);
    }
  return Objects;
}

bool hasOnlyTopLevelCases(const SwitchStmt *Switch) {
  const auto *Body = dyn_cast<CompoundStmt>(Switch->getBody());
  if (!Body)
    return false;
  std::vector<const Stmt *> Flat;
  for (const Stmt *Each : Body->body())
    flatten(Each, Flat);
  for (const SwitchCase *Case = Switch->getSwitchCaseList(); Case;
       Case = Case->getNextSwitchCase())
    if (!llvm::is_contained(Flat, Case))
      return false;
  return true;
}

bool allInFile(std::initializer_list<SourceLocation> Tokens) {
  return llvm::all_of(Tokens, [](SourceLocation At) { return At.isFileID(); });
}

const Stmt *bodyOfLoop(const Stmt *Source) {
  if (const auto *For = dyn_cast<ForStmt>(Source))
    return For->getBody();
  if (const auto *Range = dyn_cast<CXXForRangeStmt>(Source))
    return Range->getBody();
  if (const auto *While = dyn_cast<WhileStmt>(Source))
    return While->getBody();
  if (const auto *Do = dyn_cast<DoStmt>(Source))
    return Do->getBody();
  return nullptr;
}

/// True if the file itself shows where the statement's parts begin and end.
bool showsItsParts(const Stmt *Source, const SourceManager &Sources) {
  if (const auto *Block = dyn_cast<CompoundStmt>(Source))
    return allInFile({Block->getLBracLoc(), Block->getRBracLoc()});
  if (const auto *If = dyn_cast<IfStmt>(Source))
    return allInFile({If->getIfLoc(), If->getLParenLoc(), If->getRParenLoc(),
                      If->getElseLoc()});
  if (const auto *Switch = dyn_cast<SwitchStmt>(Source))
    return allInFile({Switch->getSwitchLoc(), Switch->getLParenLoc(),
                      Switch->getRParenLoc(), Switch->getBody()->getBeginLoc(),
                      Switch->getBody()->getEndLoc()});
  if (const auto *Do = dyn_cast<DoStmt>(Source))
    return allInFile({Do->getDoLoc(), Do->getWhileLoc(), Do->getRParenLoc()});
  if (const Stmt *Body = bodyOfLoop(Source))
    return Sources.getExpansionLoc(withoutAttributes(Body)->getBeginLoc()) !=
           Sources.getExpansionLoc(Source->getBeginLoc());
  if (isa<ReturnStmt, BreakStmt, ContinueStmt>(Source))
    return Source->getBeginLoc().isFileID();
  return true;
}

} // namespace

Span Lowering::spanOf(const Stmt *Source) {
  if (!Current->HasText || Current->IsVerbatim)
    return {};
  Source = withoutAttributes(Source);
  if (const auto *Case = dyn_cast<SwitchCase>(Source))
    return Text.outerSpan({Case->getKeywordLoc(), Case->getColonLoc()});
  return Text.withSemicolon(Text.outerSpan(Source->getSourceRange()));
}

model::Statement Lowering::start(Shape Kind, SourceLocation At, Span Source) {
  Statement Made;
  Made.Kind = Kind;
  Made.Id = Out->StatementCount++;
  const SourceManager &Sources = Text.sources();
  if (At.isValid() && !Sources.isInSystemHeader(Sources.getExpansionLoc(At)))
    Made.Where = locate(Sources, At);
  Made.LastLine = Made.Where.Line;
  if (Source) {
    Made.Text = Text.text(Source, Current->Changes);
    Made.LastLine = Sources.getLineNumber(Source.File, Source.End);
  }
  return Made;
}

void Lowering::addMentions(Span Source, Statement &Made) {
  if (!Source)
    return;
  for (const IdentifierInfo *Name : Text.names(Source))
    for (const auto &Scope : llvm::reverse(Current->Scopes))
      if (auto Found = Scope.find(Name->getName()); Found != Scope.end()) {
        Made.Mentions.push_back(Found->second);
        break;
      }
}

model::Statement Lowering::lowerCode(SourceLocation At, Span Source,
                                     llvm::function_ref<Expression()> Lower,
                                     StringRef Prefix, StringRef Suffix) {
  Statement Made = start(Shape::Code, At, Source);
  if (Source)
    Made.Text = (Prefix + Made.Text + Suffix).str();
  llvm::SaveAndRestore Enter(Current->Within, Host{Source, Prefix.size()});
  llvm::SaveAndRestore Collect(Current->Mentions, {});
  Made.Code = Lower();
  Made.Mentions = std::move(Current->Mentions);
  addMentions(Source, Made);
  return Made;
}

model::Statement Lowering::lowerIndivisible(ArrayRef<const Stmt *> Sources,
                                            Span Source, StringRef Reason) {
  Statement Group = start(Shape::Block, Sources.front()->getBeginLoc(), Source);
  Group.IsScope = false;
  Group.Indivisible = Reason;
  unsigned Rewritten = Current->Rewritten;
  {
    llvm::SaveAndRestore Enter(Current->IsVerbatim, true);
    for (const Stmt *Each : Sources)
      Group.Children.push_back(lowerByKind(withoutAttributes(Each), {}));
    for (const Stmt *Each : Sources)
      for (const VarDecl *Object : destroyedObjects(Each))
        Group.Children.push_back(lowerCode({}, {}, [&] {
          return destroy(variableAddress(Object),
                         Object->getType().getNonReferenceType());
        }));
  }
  addMentions(Source, Group);
  if (Source && Current->Rewritten != Rewritten)
    refuseText(problem(Sources.front()->getBeginLoc(), "callee",
                       "'" + Current->Function->getNameAsString() +
                           "' returns from within " + Reason,
                       "cut in the caller instead"));
  return Group;
}

void Lowering::lowerSequence(ArrayRef<const Stmt *> Sources, Span Inside,
                             Statement &Block) {
  std::vector<const Stmt *> Flat;
  for (const Stmt *Each : Sources)
    flatten(Each, Flat);

  // For each statement, the last one that must stay in one piece with it.
  struct Tie {
    size_t Last;
    StringRef Reason;
  };
  std::vector<Tie> Ties;
  std::vector<Span> Spans;
  std::map<const LabelDecl *, size_t> DefinedIn;
  std::vector<std::set<const LabelDecl *>> Used(Flat.size());
  for (auto [Index, Each] : llvm::enumerate(Flat)) {
    Spans.push_back(spanOf(Each));
    Ties.push_back({Index, ""});
    if (Index && Spans[Index] && Spans[Index].Begin < Spans[Index - 1].End &&
        Ties[Index - 1].Reason.empty())
      Ties[Index - 1] = {Index, "a macro"};
    if (!destroyedObjects(Each).empty())
      Ties[Index] = {Flat.size() - 1,
                     "the life of an object with a destructor"};
    std::set<const LabelDecl *> Defined;
    collectLabels(Each, Defined, Used[Index]);
    for (const LabelDecl *Label : Defined)
      DefinedIn[Label] = Index;
  }
  for (auto [Index, Labels] : llvm::enumerate(Used))
    for (const LabelDecl *Label : Labels)
      if (auto Found = DefinedIn.find(Label);
          Found != DefinedIn.end() &&
          (Found->second != Index || !holdsGotoInOnePart(Flat[Index], Label))) {
        Tie &First = Ties[std::min(Index, Found->second)];
        First = {std::max({First.Last, Index, Found->second}),
                 "the reach of a goto"};
      }

  unsigned Cursor = Inside.Begin;
  for (size_t First = 0; First < Flat.size();) {
    size_t Last = First;
    bool HasGoto = false;
    bool IsOrdered = true;
    for (size_t Index = First; Index <= Last; ++Index) {
      Last = std::max(Last, Ties[Index].Last);
      HasGoto |= Ties[Index].Reason.ends_with("goto");
      IsOrdered &=
          Ties[Index].Reason.empty() || Ties[Index].Reason == "a macro";
    }
    Span Whole = Spans[First];
    Whole.End = Spans[Last].End;
    ArrayRef<const Stmt *> Tied = ArrayRef(Flat).slice(First, Last - First + 1);
    Statement Made = Ties[First].Reason.empty()
                         ? lowerStatement(Flat[First])
                         : lowerIndivisible(Tied, Whole, Ties[First].Reason);
    Made.IsUnstructured |= !IsOrdered;
    Made.HasGoto |= HasGoto;
    if (!Made.Indivisible.empty() &&
        llvm::any_of(Tied, llvm::IsaPred<SwitchCase>))
      Block.Indivisible = Made.Indivisible;
    if (Whole && Inside) {
      Span Lead{Whole.File, std::min(Cursor, Whole.Begin), Whole.Begin};
      Made.Lead = Text.text(Lead, Current->Changes);
      addMentions(Lead, Made);
      Cursor = Text.endOfTrailingComment(Whole);
      Made.Trail = Text.text({Whole.File, Whole.End, Cursor});
    }
    Block.Children.push_back(std::move(Made));
    First = Last + 1;
  }
}

model::Statement Lowering::lowerBlock(const CompoundStmt *Source) {
  Span Braces = Current->HasText && !Current->IsVerbatim
                    ? Text.outerSpan(Source->getSourceRange())
                    : Span();
  Statement Block = start(Shape::Block, Source->getBeginLoc(), Braces);
  Block.LastLine = Text.sources().getExpansionLineNumber(Source->getEndLoc());
  Current->Scopes.emplace_back();
  ++Braces.Begin;
  lowerSequence({Source->body_begin(), Source->body_end()}, Braces, Block);
  Current->Scopes.pop_back();
  return Block;
}

/// The body of an `if` or a loop, as a Block whether or not it has braces.
model::Statement Lowering::lowerBranch(const Stmt *Source, Span Before) {
  if (const auto *Braced = dyn_cast_or_null<CompoundStmt>(Source);
      Braced && (Current->IsVerbatim || showsItsParts(Braced, Text.sources())))
    return lowerStatement(Braced);
  Statement Block = start(
      Shape::Block, Source ? Source->getBeginLoc() : SourceLocation(), {});
  if (!Source)
    return Block;
  Current->Scopes.emplace_back();
  lowerSequence(Source, {Before.File, Before.End, Before.End}, Block);
  Current->Scopes.pop_back();
  if (!Block.Children.empty())
    Block.LastLine = Block.Children.back().LastLine;
  return Block;
}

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
        return unknown(Start->getBeginLoc(), "a destructor in an if's header");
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
  if (Made.Children.back().Indivisible.empty() && hasOnlyTopLevelCases(Source))
    return Made;

  // A label that is not among the body's own statements hides the order.
  Statement Group = start(Shape::Block, Source->getBeginLoc(), Whole);
  Group.IsScope = false;
  Group.IsUnstructured = true;
  Group.Indivisible = "a switch with nested labels";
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

model::Statement Lowering::lowerByKind(const Stmt *Source, Span Whole) {
  SourceLocation At = Source->getBeginLoc();
  if (const auto *Value = dyn_cast<Expr>(Source))
    return lowerCode(At, Whole, [&] { return evaluate(Value); });
  if (const auto *Declarations = dyn_cast<DeclStmt>(Source))
    return lowerDeclarations(Declarations, Whole);
  if (const auto *Block = dyn_cast<CompoundStmt>(Source))
    return lowerBlock(Block);
  if (const auto *If = dyn_cast<IfStmt>(Source))
    return lowerIf(If, Whole);
  if (const auto *Switch = dyn_cast<SwitchStmt>(Source))
    return lowerSwitch(Switch, Whole);
  if (bodyOfLoop(Source))
    return lowerLoop(Source, Whole);
  if (const auto *Return = dyn_cast<ReturnStmt>(Source);
      Return && !Current->ForbidsReturn)
    return lowerReturn(Return, Whole);
  if (const auto *Assembly = dyn_cast<GCCAsmStmt>(Source))
    return lowerCode(At, Whole, [&] { return lowerAssembly(Assembly); });
  if (const auto *Label = dyn_cast<LabelStmt>(Source))
    return lowerStatement(Label->getSubStmt());
  if (isa<NullStmt>(Source) ||
      (isa<GotoStmt>(Source) && !Current->ForbidsReturn))
    return start(Shape::Code, At, Whole);
  if (isa<SwitchCase>(Source)) {
    Statement Made = start(Shape::Label, At, Whole);
    Made.IsDefault = isa<DefaultStmt>(Source);
    addMentions(Whole, Made);
    return Made;
  }
  const auto &Targets =
      isa<BreakStmt>(Source) ? Current->Breaks : Current->Continues;
  if (isa<BreakStmt, ContinueStmt>(Source) && !Targets.empty()) {
    Statement Made = start(Shape::Jump, At, Whole);
    Made.Target = Targets.back();
    Made.Continues = isa<ContinueStmt>(Source);
    return Made;
  }
  return lowerCode(At, Whole, [&] { return unknown(At, "this statement"); });
}

model::Statement Lowering::lowerStatement(const Stmt *Source) {
  Source = withoutAttributes(Source);
  Span Whole = spanOf(Source);
  if (Whole && !showsItsParts(Source, Text.sources()))
    return lowerIndivisible(Source, Whole, "a macro");
  const auto *Switch = dyn_cast<SwitchStmt>(Source);
  if (Whole && Switch &&
      (Switch->getInit() || Switch->getConditionVariable() ||
       !hasOnlyTopLevelCases(Switch)))
    return lowerIndivisible(Source, Whole, "this form of switch");
  unsigned Rewritten = Current->Rewritten;
  Statement Made = lowerByKind(Source, Whole);
  if (Current->Rewritten != Rewritten && Made.Kind != Shape::Code) {
    if (Made.Indivisible.empty())
      Made.Text.clear();
    else if (Whole)
      refuseText(problem(Source->getBeginLoc(), "callee",
                         "a return stands within " + Made.Indivisible,
                         "cut in the caller instead"));
  }
  return Made;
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
  if (Whole)
    Made.Header = Text.text(Header, Current->Changes);

  Current->Scopes.emplace_back();
  auto LowerPart = [&](ArrayRef<const Stmt *> Parts) {
    Statement Part = start(Shape::Code, Source->getBeginLoc(), {});
    Part.Code = make(Operation::Sequence);
    llvm::SaveAndRestore Enter(Current->IsVerbatim, true);
    for (const Stmt *Each : Parts) {
      if (!Each)
        continue;
      if (!destroyedObjects(Each).empty())
        Part.Code.Operands.push_back(
            unknown(Each->getBeginLoc(), "a destructor in a loop's header"));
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

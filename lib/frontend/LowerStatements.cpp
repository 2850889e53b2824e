// Statements: their structure, and the text that belongs to each.
#include "frontend/Lowering.h"

namespace ksplit::frontend {
using namespace clang;

using model::Shape;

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
    if (const auto *Case = dyn_cast<CaseStmt>(Source); Case && !Case->getRHS())
      Made.Code = constant(Case->getLHS());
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
  return lowerCode(At, Whole,
                   [&] { return unsupported(At, "this statement"); });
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
    return lowerIndivisible(
        Source, Whole,
        "a switch that declares a variable or has nested labels");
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

} // namespace ksplit::frontend

// Statements: their structure, and the text that belongs to each.
#include "frontend/lower/Lowering.h"
#include "frontend/lower/Pieces.h"
#include "frontend/verify/Outline.h"

namespace ksplit::frontend {
using namespace clang;

using model::Bond;
using model::Shape;

Span Lowering::spanOf(const Stmt *Source) {
  if (!Current->HasText || Current->IsVerbatim)
    return {};
  Source = withoutAttributes(Source);
  const auto *Case = dyn_cast<SwitchCase>(Source);
  Span Whole =
      Case ? Text.outerSpan({Case->getKeywordLoc(), Case->getColonLoc()})
           : Text.withSemicolon(Text.outerSpan(Source->getSourceRange()));
  if (!Whole)
    refuseInclude(Source->getBeginLoc());
  return Whole;
}

void Lowering::refuseInclude(SourceLocation At) {
  refuseText(problem(At, Problem::Preprocessor,
                     "an #include brings in a system header, or one end of a "
                     "statement, of a goto or of an object's life",
                     "write that file's text out"));
}

unsigned Lowering::numberOf(const FunctionDecl *Function) {
  auto [Entry, IsNew] =
      FunctionNumbers.try_emplace(Function, Out->Functions.size());
  if (IsNew) {
    Out->Functions.push_back(mangledName(Function));
    Out->BodyLines.push_back(Text.sources().getExpansionLineNumber(
        Function->getBody()->getBeginLoc()));
  }
  return Entry->second;
}

model::Statement Lowering::start(Shape Kind, SourceLocation At, Span Source) {
  Statement Made;
  Made.Kind = Kind;
  Made.Id = Out->StatementCount++;
  const SourceManager &Sources = Text.sources();
  if (At.isValid() && !Sources.isInSystemHeader(Sources.getExpansionLoc(At)))
    Made.Where = locate(Sources, Text.within(KernelBody, At));
  Made.LastLine = Made.Where.Line;
  if (Source) {
    Made.Text = Text.text(Source, Current->Changes);
    const FunctionDecl *Writer = Current->Function;
    Made.From = {numberOf(Writer),
                 positionIn(Writer, Text.locationOf(Source.File, Source.Begin)),
                 positionIn(Writer, Text.locationOf(Source.File, Source.End))};
    for (auto Use = std::ranges::lower_bound(Current->LabelUses, Source.Begin,
                                             {}, &Span::Begin);
         Use != Current->LabelUses.end() && Source.contains(*Use); ++Use)
      Made.LabelUses[Text.text({Source.File, Source.Begin, Use->Begin},
                               Current->Changes)
                         .size()] = Use->End - Use->Begin;
    Made.LastLine = Sources.getExpansionLineNumber(
        Text.within(KernelBody, Text.locationOf(Source.File, Source.End)));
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
  // Only the edits name the object, also where a member is never evaluated.
  if (Current->Self != model::None && !Current->SelfName.empty() &&
      std::any_of(
          Current->Changes.lower_bound(Source.Begin),
          Current->Changes.lower_bound(Source.End), [&](const auto &Edit) {
            return StringRef(Edit.second.second).contains(Current->SelfName);
          }))
    Made.Mentions.push_back(Current->Self);
}

model::Statement Lowering::lowerCode(SourceLocation At, Span Source,
                                     llvm::function_ref<Expression()> Lower,
                                     StringRef Prefix, StringRef Suffix) {
  Statement Made = start(Shape::Code, At, Source);
  if (Source) {
    Made.Text = (Prefix + Made.Text + Suffix).str();
    Made.PrefixLength = Prefix.size();
    Made.SuffixLength = Suffix.size();
  }
  llvm::SaveAndRestore Enter(Current->Within, Host{Source, Prefix.size()});
  llvm::SaveAndRestore Collect(Current->Mentions, {});
  Made.Code = Lower();
  Made.Mentions = std::move(Current->Mentions);
  addMentions(Source, Made);
  return Made;
}

model::Statement Lowering::lowerIndivisible(ArrayRef<const Stmt *> Sources,
                                            Span Source, Bond Reason) {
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
    refuseText(problem(Sources.front()->getBeginLoc(), Problem::Callee,
                       "'" + Current->Function->getNameAsString() +
                           "' returns from within " + describe(Reason),
                       "cut in the caller instead"));
  return Group;
}

void Lowering::lowerSequence(ArrayRef<const Stmt *> Sources, Span Inside,
                             Statement &Block) {
  std::vector<const Stmt *> Flat;
  for (const Stmt *Each : Sources)
    flatten(Each, Flat);

  std::vector<Span> Spans;
  for (const Stmt *Each : Flat)
    Spans.push_back(spanOf(Each));
  std::vector<StatementRun> Pieces = findPieces(Flat, Spans);

  std::map<FileID, unsigned> Cursors = {{Inside.File, Inside.Begin}};
  for (const auto &[First, Last, Reason, IsOrdered, GoesBack] : Pieces) {
    if (IsTooLarge)
      return;
    Span Whole = Spans[First];
    if (Spans[Last].File == Whole.File)
      Whole.End = Spans[Last].End;
    else
      refuseInclude(Flat[First]->getBeginLoc());
    ArrayRef<const Stmt *> Tied = ArrayRef(Flat).slice(First, Last - First + 1);
    Statement Made = Reason ? lowerIndivisible(Tied, Whole, *Reason)
                            : lowerStatement(Flat[First]);
    Made.IsUnstructured |= !IsOrdered;
    Made.GoesBack |= GoesBack;
    if (Made.Indivisible && llvm::any_of(Tied, llvm::IsaPred<SwitchCase>))
      Block.Indivisible = Made.Indivisible;
    if (Whole && Inside) {
      unsigned &Cursor =
          Cursors.try_emplace(Whole.File, Text.wholeFile(Whole.File).Begin)
              .first->second;
      Span Lead = Text.afterIncludes(
          {Whole.File, std::min(Cursor, Whole.Begin), Whole.Begin});
      Made.Lead = Text.text(Lead, Current->Changes);
      addMentions(Lead, Made);
      Cursor = Text.endOfTrailingComment(Whole);
      Made.Trail = Text.text({Whole.File, Whole.End, Cursor});
      // A pragma must stay just before a loop that is written out.
      if (isa<CXXForRangeStmt>(Flat[First]) && Made.Kind == Shape::Block &&
          !Made.Indivisible &&
          StringRef(Made.Lead).contains_insensitive("pragma")) {
        std::swap(Made.Lead, Made.Children.back().Lead);
        Made.Text.clear();
      }
    }
    Block.Children.push_back(std::move(Made));
  }
}

model::Statement Lowering::lowerBlock(const CompoundStmt *Source) {
  Span Braces = Current->HasText && !Current->IsVerbatim
                    ? Text.outerSpan(Source->getSourceRange())
                    : Span();
  Statement Block = start(Shape::Block, Source->getBeginLoc(), Braces);
  Block.LastLine = Text.sources().getExpansionLineNumber(
      Text.within(KernelBody, Source->getEndLoc()));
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
  llvm::SaveAndRestore Descend(
      Nesting,
      Nesting + (isa<IfStmt, SwitchStmt>(Source) || bodyOfLoop(Source)));
  if (exceedsLimits(Source->getBeginLoc()))
    return {};
  Span Whole = spanOf(Source);
  if (Whole && !showsItsParts(Source, Text.sources()))
    return lowerIndivisible(Source, Whole, Bond::Macro);
  const auto *Switch = dyn_cast<SwitchStmt>(Source);
  if (Whole && Switch && (Switch->getInit() || Switch->getConditionVariable()))
    return lowerIndivisible(Source, Whole, Bond::SwitchHeader);
  if (Whole && Switch && !hasOnlyTopLevelCases(Switch))
    return lowerIndivisible(Source, Whole, Bond::NestedLabels);
  unsigned Rewritten = Current->Rewritten;
  Statement Made = lowerByKind(Source, Whole);
  if (Current->Rewritten != Rewritten && Made.Kind != Shape::Code) {
    if (!Made.Indivisible)
      Made.Text.clear();
    else if (Whole)
      refuseText(problem(Source->getBeginLoc(), Problem::Callee,
                         Twine("a return stands within ") +
                             describe(*Made.Indivisible),
                         "cut in the caller instead"));
  }
  return Made;
}

} // namespace ksplit::frontend

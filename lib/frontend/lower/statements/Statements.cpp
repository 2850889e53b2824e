#include "frontend/lower/statements/Statements.h"
#include "frontend/inline/Calls.h"
#include "frontend/lower/Packs.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/expressions/Addresses.h"
#include "frontend/lower/expressions/Builders.h"
#include "frontend/lower/expressions/Values.h"
#include "frontend/lower/state/Refusals.h"
#include "frontend/lower/statements/AsmStatements.h"
#include "frontend/lower/statements/Branches.h"
#include "frontend/lower/statements/Declarations.h"
#include "frontend/lower/statements/Destructors.h"
#include "frontend/lower/statements/Loops.h"
#include "frontend/lower/statements/Pieces.h"
#include "frontend/lower/statements/StatementText.h"
#include "frontend/lower/statements/Terms.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::frontend {
using namespace clang;
using model::Bond;
using model::Shape;

static Statement lowerIndivisible(Activation &Current,
                                  ArrayRef<const Stmt *> Sources, Span Source,
                                  Bond Reason) {
  Statement Group = startStatement(Current, Shape::Block,
                                   Sources.front()->getBeginLoc(), Source);
  Group.IsScope = false;
  Group.Indivisible = Reason;
  unsigned Rewritten = Current.Rewritten;
  {
    llvm::SaveAndRestore Enter(Current.IsVerbatim, true);
    for (const Stmt *Child : Sources)
      Group.Children.push_back(
          lowerByKind(Current, withoutAttributes(Child), {}));
    for (const Stmt *Child : Sources)
      for (const VarDecl *Object : destroyedObjects(Child))
        Group.Children.push_back(lowerCode(Current, {}, {}, [&] {
          return lowerDestruction(Current, variableAddress(Current, Object),
                                  Object->getType().getNonReferenceType());
        }));
  }
  addMentions(Current, Source, Group);
  if (Source && Current.Rewritten != Rewritten)
    Current.refuseText(
        problemAt(Current.Text, Sources.front()->getBeginLoc(), Problem::Callee,
                  "'" + Current.Function->getNameAsString() +
                      "' returns from within " + describe(Reason),
                  "cut in the caller instead"));
  return Group;
}

static void lowerSequence(Activation &Current, ArrayRef<const Stmt *> Sources,
                          Span Inside, Statement &Block, bool HasBraces) {
  std::vector<const Stmt *> Flat;
  for (const Stmt *Child : Sources)
    flatten(Child, Flat);

  std::vector<Span> Spans;
  for (const Stmt *Child : Flat)
    Spans.push_back(spanOf(Current, Child));
  std::set<size_t> Explicit;
  for (size_t Index = 0; HasBraces && Index < Flat.size(); ++Index)
    if (Spans[Index].File == Inside.File &&
        canDestroyExplicitly(Current, Flat, Index))
      Explicit.insert(Index);
  std::vector<StatementRun> Pieces = findPieces(Flat, Spans, Explicit);

  std::map<FileID, unsigned> Cursors = {{Inside.File, Inside.Begin}};
  for (const auto &[First, Last, Reason, IsOrdered, GoesBack] : Pieces) {
    if (Current.Shared.Size.wasExceeded())
      return;
    Span Whole = Spans[First];
    if (Spans[Last].File == Whole.File)
      Whole.End = Spans[Last].End;
    else
      refuseInclude(Current, Flat[First]->getBeginLoc());
    ArrayRef<const Stmt *> Tied = ArrayRef(Flat).slice(First, Last - First + 1);
    Statement Lowered = Reason ? lowerIndivisible(Current, Tied, Whole, *Reason)
                        : Explicit.contains(First)
                            ? beginLife(Current, Flat[First], Whole)
                            : lowerStatement(Current, Flat[First]);
    Lowered.IsUnstructured |= !IsOrdered;
    Lowered.GoesBack |= GoesBack;
    if (Lowered.Indivisible && llvm::any_of(Tied, llvm::IsaPred<SwitchCase>))
      Block.Indivisible = Lowered.Indivisible;
    if (Whole && Inside) {
      unsigned &Cursor =
          Cursors
              .try_emplace(Whole.File, Current.Text.wholeFile(Whole.File).Begin)
              .first->second;
      Span Lead = Current.Text.afterIncludes(
          {Whole.File, std::min(Cursor, Whole.Begin), Whole.Begin});
      Lowered.Lead = Current.Text.text(Lead, Current.Changes);
      addMentions(Current, Lead, Lowered);
      Cursor = Current.Text.endOfTrailingComment(Whole);
      Lowered.Trail = Current.Text.text({Whole.File, Whole.End, Cursor});
      // A pragma must stay just before a loop that is written out.
      if (isa<CXXForRangeStmt>(Flat[First]) && Lowered.Kind == Shape::Block &&
          !Lowered.Indivisible &&
          StringRef(Lowered.Lead).contains_insensitive("pragma")) {
        std::swap(Lowered.Lead, Lowered.Children.back().Lead);
        Lowered.Text.clear();
      }
    }
    Block.Children.push_back(std::move(Lowered));
  }
}

Statement lowerBlock(Activation &Current, const CompoundStmt *Source) {
  Span Braces = Current.HasText && !Current.IsVerbatim
                    ? Current.Text.outerSpan(Source->getSourceRange())
                    : Span();
  Statement Block =
      startStatement(Current, Shape::Block, Source->getBeginLoc(), Braces);
  Block.LastLine = Current.Text.sources().getExpansionLineNumber(
      Current.Text.within(Current.Shared.RootBraces, Source->getEndLoc()));
  Current.Scopes.emplace_back();
  ++Braces.Begin;
  size_t OuterLives = Current.Lives.size();
  lowerSequence(Current, {Source->body_begin(), Source->body_end()}, Braces,
                Block, /*HasBraces=*/true);
  endLives(Current, OuterLives, Source, Block);
  Current.Scopes.pop_back();
  return Block;
}

Statement lowerBranch(Activation &Current, const Stmt *Source, Span Before) {
  if (const auto *Braced = dyn_cast_or_null<CompoundStmt>(Source);
      Braced &&
      (Current.IsVerbatim || showsItsParts(Braced, Current.Text.sources())))
    return lowerStatement(Current, Braced);
  Statement Block =
      startStatement(Current, Shape::Block,
                     Source ? Source->getBeginLoc() : SourceLocation(), {});
  if (!Source)
    return Block;
  Current.Scopes.emplace_back();
  lowerSequence(Current, Source, {Before.File, Before.End, Before.End}, Block,
                /*HasBraces=*/false);
  Current.Scopes.pop_back();
  if (!Block.Children.empty())
    Block.LastLine = Block.Children.back().LastLine;
  return Block;
}

Statement lowerByKind(Activation &Current, const Stmt *Source, Span Whole) {
  SourceLocation At = Source->getBeginLoc();
  if (const auto *Value = dyn_cast<Expr>(Source)) {
    if (std::optional<Statement> Fold = lowerFold(Current, Value, Whole))
      return std::move(*Fold);
    return lowerCode(Current, At, Whole,
                     [&] { return lowerEffects(Current, Value); });
  }
  if (const auto *Declarations = dyn_cast<DeclStmt>(Source))
    return lowerDeclarations(Current, Declarations, Whole);
  if (const auto *Block = dyn_cast<CompoundStmt>(Source))
    return lowerBlock(Current, Block);
  if (const auto *If = dyn_cast<IfStmt>(Source))
    return lowerIf(Current, If, Whole);
  if (const auto *Switch = dyn_cast<SwitchStmt>(Source))
    return lowerSwitch(Current, Switch, Whole);
  if (bodyOfLoop(Source))
    return lowerLoop(Current, Source, Whole);
  if (const auto *Return = dyn_cast<ReturnStmt>(Source);
      Return && !Current.ForbidsReturn)
    return lowerReturn(Current, Return, Whole);
  if (const auto *Assembly = dyn_cast<GCCAsmStmt>(Source))
    return lowerCode(Current, At, Whole,
                     [&] { return lowerAssembly(Current, Assembly); });
  if (const auto *Label = dyn_cast<LabelStmt>(Source))
    return lowerStatement(Current, Label->getSubStmt());
  if (isa<NullStmt>(Source) ||
      (isa<GotoStmt>(Source) && !Current.ForbidsReturn))
    return startStatement(Current, Shape::Code, At, Whole);
  if (isa<SwitchCase>(Source)) {
    Statement Target = startStatement(Current, Shape::Label, At, Whole);
    Target.IsDefault = isa<DefaultStmt>(Source);
    if (const auto *Case = dyn_cast<CaseStmt>(Source); Case && !Case->getRHS())
      Target.Code = constantOf(Case->getLHS(), Current.Context);
    addMentions(Current, Whole, Target);
    return Target;
  }
  const auto &Targets =
      isa<BreakStmt>(Source) ? Current.Breaks : Current.Continues;
  if (isa<BreakStmt, ContinueStmt>(Source) && !Targets.empty()) {
    Statement Jump = startStatement(Current, Shape::Jump, At, Whole);
    Jump.Target = Targets.back();
    Jump.Continues = isa<ContinueStmt>(Source);
    return afterDestructors(Current, std::move(Jump), At);
  }
  return lowerCode(Current, At, Whole, [&] {
    return refuseUnsupported(Current, At, "this statement");
  });
}

Statement lowerStatement(Activation &Current, const Stmt *Source) {
  Source = withoutAttributes(Source);
  llvm::SaveAndRestore Descend(
      Current.Shared.Size.Nesting,
      Current.Shared.Size.Nesting +
          (isa<IfStmt, SwitchStmt>(Source) || bodyOfLoop(Source)));
  if (Current.Shared.Size.isExceeded(Current, Source->getBeginLoc()))
    return {};
  Span Whole = spanOf(Current, Source);
  if (Whole && !showsItsParts(Source, Current.Text.sources()))
    return lowerIndivisible(Current, Source, Whole, Bond::Macro);
  const auto *Switch = dyn_cast<SwitchStmt>(Source);
  if (Whole && Switch && (Switch->getInit() || Switch->getConditionVariable()))
    return lowerIndivisible(Current, Source, Whole, Bond::SwitchHeader);
  if (Whole && Switch && !hasOnlyTopLevelCases(Switch))
    return lowerIndivisible(Current, Source, Whole, Bond::NestedLabels);
  unsigned Rewritten = Current.Rewritten;
  llvm::SaveAndRestore Enter(Current.Terms, {});
  std::vector<model::Term> Terms;
  if (!holdsExpansion(Current, Whole))
    Terms = findTerms(Current, Source, Whole);
  Statement Lowered = lowerByKind(Current, Source, Whole);
  if (!Terms.empty() && Lowered.Kind == Shape::Code &&
      Lowered.Text == Current.Text.text(Whole, Current.Changes))
    Lowered.Terms = std::move(Terms);
  if (Current.Rewritten != Rewritten && Lowered.Kind != Shape::Code) {
    if (!Lowered.Indivisible)
      Lowered.Text.clear();
    else if (Whole)
      Current.refuseText(problemAt(
          Current.Text, Source->getBeginLoc(), Problem::Callee,
          Twine("a return stands within ") + describe(*Lowered.Indivisible),
          "cut in the caller instead"));
  }
  return Lowered;
}

} // namespace ksplit::frontend

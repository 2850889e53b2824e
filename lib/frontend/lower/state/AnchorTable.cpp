#include "frontend/lower/state/AnchorTable.h"
#include "frontend/lower/Syntax.h"
#include "frontend/lower/state/Refusals.h"

namespace ksplit::frontend {
using namespace clang;

void AnchorTable::add(Span Written, SourceLocation End) {
  Model.Anchors.push_back(Text.anchorAfter(Written));
  Points.push_back(End);
}

std::optional<unsigned> AnchorTable::addFor(const FunctionDecl *Callee) {
  const SourceManager &Sources = Text.sources();
  const Decl *Outermost = Callee;
  if (const FunctionDecl *Pattern = Callee->getTemplateInstantiationPattern())
    Outermost = Pattern;
  while (const auto *Class =
             dyn_cast<CXXRecordDecl>(Outermost->getLexicalDeclContext()))
    Outermost = Class;
  SourceLocation End =
      Sources.getExpansionRange(Outermost->getEndLoc()).getEnd();
  if (Points.empty() || Sources.isBeforeInTranslationUnit(End, Points.front()))
    return 0;
  // Such stages are instantiated by the launch, which must follow them.
  if (Model.HasOwnWrapper ||
      Sources.getFileID(End) != Sources.getFileID(Points.front()) ||
      !Outermost->getLexicalDeclContext()->getRedeclContext()->Equals(
          Root->getLexicalDeclContext()->getRedeclContext()))
    return std::nullopt;
  add(Text.outerSpan(End), End);
  return Points.size() - 1;
}

static bool definesClass(const Stmt *Source) {
  const auto *List = dyn_cast<DeclStmt>(Source);
  return List && llvm::any_of(List->decls(), llvm::IsaPred<RecordDecl>);
}

bool AnchorTable::keepsPacking(const FunctionDecl *Function) {
  if (Text.packPragmas().empty() || Points.empty() ||
      !anyBelow(Function->getBody(), definesClass))
    return true;
  const SourceManager &Sources = Text.sources();
  for (SourceLocation Pragma : Text.packPragmas())
    if (Sources.isBeforeInTranslationUnit(Points.front(), Pragma))
      LaterPragmas.insert(Pragma);
    else if (Sources.isBeforeInTranslationUnit(
                 Sources.getExpansionLoc(Function->getBody()->getBeginLoc()),
                 Pragma))
      return false;
  return true;
}

void AnchorTable::finish() {
  std::set<model::MacroUse> Uses = Model.Macros;
  for (const model::Call &Site : Model.Calls)
    Uses.insert(Site.Macros.begin(), Site.Macros.end());
  for (const model::Routine &Copied : Model.Routines)
    Uses.insert(Copied.Macros.begin(), Copied.Macros.end());
  for (auto [Anchor, Point] : llvm::zip(Model.Anchors, Points))
    for (const model::MacroUse &Use : Uses)
      Anchor.Macros[Use.Name] = Text.definitionAt(Use.Name, Point);

  // The conditions are tested again where the stages go.
  for (SourceLocation Point : Points)
    for (const auto &[Name, At] : Tested)
      if (Text.definitionAt(Name, At) != Text.definitionAt(Name, Point))
        refuseKernel(
            Model,
            problemAt(Text, At, Problem::Preprocessor,
                      "this tests '" + Name +
                          "', which is defined otherwise after the kernel",
                      "give it one definition up to the kernel's end"));

  const SourceManager &Sources = Text.sources();
  for (model::Call &Site : Model.Calls)
    for (SourceLocation Pragma : LaterPragmas)
      if (Site.EarliestAnchor && !Site.Obstacle &&
          Sources.isPointWithin(Pragma, Points.front(),
                                Points[Site.EarliestAnchor]))
        Site.Obstacle = problemAt(
            Text, Pragma, Problem::Callee,
            "this may change what a name means, between the kernel and '" +
                Site.Callee + "'",
            "define '" + Site.Callee + "' before the kernel");
}

} // namespace ksplit::frontend

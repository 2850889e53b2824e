#include "frontend/callables/Moving.h"
#include "frontend/callables/Captures.h"
#include "frontend/callables/Sites.h"
#include "frontend/lower/state/Refusals.h"
#include "llvm/ADT/StableHashing.h"

namespace ksplit::frontend {
using namespace clang;

SourceLocation pointAtEnd(const SourceText &Text) {
  return Text.sources().getLocForEndOfFile(Text.sources().getMainFileID());
}

void moveToEnd(Activation &Root, const CXXMethodDecl *Operator) {
  model::Kernel &Model = Root.Model;
  Root.Shared.Home = Operator->getEnclosingNamespaceContext();
  for (const DeclContext *Scope = Root.Shared.Home; Scope;
       Scope = Scope->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(Scope)) {
      Model.Reopened.insert(Model.Reopened.begin(), Space->getNameAsString());
      if (!Space->isAnonymousNamespace())
        Model.Scope = Space->getNameAsString() + "::" + Model.Scope;
    }
  Model.HasInternalLinkage = true;
  Root.Shared.Anchors.add(Root.Text.endOfMainFile(), pointAtEnd(Root.Text));
  describeCaptures(Root);

  model::Callable &Runs = *Model.Runs;
  Runs.Site = Runs.Launched ? siteOf(Root, Root.Function) : siteOfLoop(Root);
  Model.MostThreads =
      Runs.Launched ? Runs.Launched->MostThreads : Runs.BlockThreads;
  if (!Runs.Launched)
    return;
  Runs.SiteOfLaunched = siteWithin(Root.Function, Root.Text);
  if (Runs.Launched->Obstacle)
    refuseKernel(Model, *Runs.Launched->Obstacle);
}

/// The user has never seen the file of a library's stand-in.
static void showAtCallable(model::Statement &Part, const std::string &Hidden,
                           const Location &Where) {
  if (Part.Where.File == Hidden) {
    // The column shows how its text is indented.
    Part.Where = {Where.File, Where.Line, Part.Where.Column};
    Part.LastLine = Where.Line;
  }
  for (model::Statement &Child : Part.Children)
    showAtCallable(Child, Hidden, Where);
}

void finishMoved(Activation &Root) {
  model::Kernel &Model = Root.Model;
  for (const model::Call &Site : Model.Calls)
    if (Site.IsAlwaysExpanded && Site.Obstacle) {
      Diagnostic Cause = *Site.Obstacle;
      // This one is for a cut.
      if (Cause.Where.File.empty())
        Cause = {Model.Where, Problem::Callee,
                 "a library's function calls this lambda, or code that cannot "
                 "be expanded",
                 "call it from the kernel's own statements"};
      Model.CopyObstacle = Model.CopyObstacle.value_or(Cause);
      refuseKernel(Model, Cause);
    }
  // The same captures in another order are other parameters.
  for (const model::Parameter &Declared : Model.Parameters)
    Model.Fingerprint = llvm::stable_hash_combine(
        Model.Fingerprint,
        model::hashOfName(Model.Variables[Declared.Id].Name));
  if (!Model.isOfLibrary())
    return;
  std::string Hidden =
      locate(Root.Text.sources(), Root.Function->getLocation()).File;
  showAtCallable(Model.Body, Hidden, Model.Where);
  auto Show = [&](Location &Where) {
    if (Where.File == Hidden)
      Where = Model.Where;
  };
  for (model::Call &Site : Model.Calls) {
    showAtCallable(Site.Body, Hidden, Model.Where);
    if (Site.Obstacle)
      Show(Site.Obstacle->Where);
  }
  for (model::Variable &Named : Model.Variables)
    Show(Named.Where);
  for (std::optional<Diagnostic> *Cause :
       {&Model.Obstacle, &Model.CopyObstacle})
    if (*Cause)
      Show((*Cause)->Where);
}

} // namespace ksplit::frontend

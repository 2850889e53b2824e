#include "program/edits/Unrolling.h"
#include "analysis/flow/ElementFolding.h"
#include "analysis/flow/Slice.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

/// Once such an array is in registers, its constants may fold after the loop
/// too.
static bool exposesElements(Facts &Analysis, const Statement &Loop) {
  const Kernel &Owner = Analysis.kernel();
  Effects Does = summarize(Owner, Analysis.flowOf(Loop));
  std::set<VariableId> Arrays;
  for (PlaceId Id : Does.Reads | Does.Writes)
    if (Owner.Places[Id].IsAggregate)
      Arrays.insert(Owner.Places[Id].Owner);
  return mayFoldElements(Analysis, Arrays);
}

std::optional<Diagnostic> whyNotUnrolled(Facts &Analysis,
                                         const Statement &Loop) {
  if (Loop.Kind != Shape::Loop || Analysis.iterationsOf(Loop) == 0)
    return Diagnostic{Loop.Where, Problem::Plan,
                      "'unrolled' takes loops whose length is a constant", ""};
  if (!Analysis.exposedConstantsOf(Loop).empty() ||
      exposesElements(Analysis, Loop))
    return Diagnostic{Loop.Where, Problem::Approximate,
                      "unrolled, this loop may give a math function a constant "
                      "argument, which could change a result",
                      ""};
  return std::nullopt;
}

/// Returns whether the text of \p Tree, or what stands before it, changes.
static bool markUnrolled(Facts &Analysis, const std::set<StatementId> &Loops,
                         Node &Tree, SmallEdits &Edited,
                         std::optional<Diagnostic> &Refusal) {
  bool Changes = false;
  for (Node &Child : Tree.Children)
    Changes |= markUnrolled(Analysis, Loops, Child, Edited, Refusal);
  Tree.IsRearranged |= Changes;
  if (!Tree.Source || !Loops.contains(Tree.Id))
    return Changes;
  Edited.Unrolled[Tree.Id] = Tree.Source->Where;
  if (!Refusal)
    Refusal = whyNotUnrolled(Analysis, *Tree.Source);
  if (!Refusal && (Tree.IsRolled || holdsCut(Tree)))
    Refusal = {Tree.Source->Where, Problem::Plan,
               "a loop that is rolled, or holds a cut, cannot be 'unrolled'",
               ""};
  return true;
}

llvm::Error unroll(Facts &Analysis, const std::set<StatementId> &Loops,
                   Node &Root, SmallEdits &Edited) {
  std::optional<Diagnostic> Refusal;
  if (!Loops.empty())
    markUnrolled(Analysis, Loops, Root, Edited, Refusal);
  return Refusal ? fail(*Refusal) : llvm::Error::success();
}

} // namespace ksplit::program

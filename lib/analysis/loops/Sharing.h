// Divides the body of a loop into what can run *ahead*, for many iterations at
// once, and what must run *in order*, one iteration after another.
//
//   for (j = 0; j < n; ++j) {
//     double gap = here - site[j];      ahead
//     sum += charge[j] * f(gap);        in order, with charge[j] and f(gap)
//     ahead
//   }
#ifndef KSPLIT_ANALYSIS_LOOPS_SHARING_H
#define KSPLIT_ANALYSIS_LOOPS_SHARING_H

#include "analysis/loops/Dependences.h"

namespace ksplit::analysis {

struct Sharing {
  Counter Counted;
  std::optional<unsigned> Count;
  /// Statements that run only in order. None holds another.
  std::set<const Node *> Ordered;
  /// Those that run ahead, and in order again.
  std::set<const Node *> Repeated;
  /// The short inner loops around any of those. They run in both parts.
  std::map<const Node *, ConstantLoop> Mirrored;
  /// The outermost long ones, which run only ahead. Each has one block that
  /// holds them all, and a lane lists an entry for each pass through that.
  std::map<const Node *, const Node *> Listed;
  /// If a list overflows, its iteration runs again in order, less these
  /// effects.
  std::set<const Node *> DoneAhead;
  /// Of a statement that runs in order: the terms and the places that it takes
  /// from the iteration's lane.
  std::map<const Node *, std::set<unsigned>> Terms;
  std::map<const Node *, std::set<model::PlaceId>> Restored;
  /// Variables that are declared ahead, and named in order.
  std::set<model::VariableId> Redeclared;
  /// Those of them that keep their first value, and are restored with that.
  std::set<model::VariableId> Initialized;
  std::vector<OwnCells> Owned;
  std::set<model::PlaceId> Summed;
  bool StoresAhead = false;
  /// No two of all its iterations meet, and nothing runs in order.
  bool IsParallel = false;
  /// Of one iteration, and its two parts.
  Work Whole;
  Work Ahead;
  Work InOrder;
  /// Why the heaviest statement that runs in order does.
  std::optional<Diagnostic> Dependence;

  bool runsInOrder(const Node &Part) const {
    return Ordered.contains(&Part) || Repeated.contains(&Part);
  }
};

/// Adds to \p Checks what the result depends on. The \p Inner loops run in
/// order, where all lanes are at hand to share them too.
llvm::Expected<Sharing> share(const TracedStage &Stage, const Node &Loop,
                              llvm::ArrayRef<const Node *> Inner,
                              LaunchChecks &Checks);

/// True for a declaration that reads nothing, and so can run anywhere.
bool isFreeDeclaration(const Node &Part);

/// True if a declaration of ksplit's can stand in for the user's.
bool isRedeclarable(const model::Variable &Named);

} // namespace ksplit::analysis

#endif

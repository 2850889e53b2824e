// The arms of branches that the host can decide, for the dispatch schedule. A
// stage leaves some arms out, and the wrapper launches it only if the arguments
// lead to none of those.
#ifndef KSPLIT_PLAN_ARMS_H
#define KSPLIT_PLAN_ARMS_H

#include "plan/Plan.h"

namespace ksplit::plan {

struct Arm {
  std::vector<const model::Statement *> Statements;
  /// A condition on the parameters that holds whenever the arm runs.
  std::string Runs;
  /// The arm that holds this one, by its position in the list.
  std::optional<size_t> Within;
};

/// Outer arms come before those in them.
std::vector<Arm> findArms(analysis::Facts &Known);

/// One stage for each set of arms to leave out. The wrapper takes the first
/// that fits, or else the original.
llvm::Expected<Split>
buildDispatch(analysis::Facts &Known,
              llvm::ArrayRef<std::vector<const Arm *>> LeftOut);

} // namespace ksplit::plan

#endif

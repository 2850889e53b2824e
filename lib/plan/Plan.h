// How a kernel is divided, as data.
#ifndef KSPLIT_PLAN_PLAN_H
#define KSPLIT_PLAN_PLAN_H

#include "model/Kernel.h"

namespace ksplit::plan {

struct Cut {
  /// The cut stands before this statement, or after it.
  model::StatementId At = 0;
  bool IsAfter = false;
  /// With IsAfter: stores at or before At, in its block, that wait for the
  /// stage after the cut. The statements that feed them follow by themselves.
  std::set<model::StatementId> Outputs;
  /// If not zero, a thread suspends here only once its stage has passed such
  /// cuts this often.
  unsigned Every = 0;

  auto operator<=>(const Cut &) const = default;
};

struct Plan {
  std::vector<Cut> Cuts;
  /// Statements that do not run in the launches that this plan is for.
  std::set<model::StatementId> LeftOut;
  /// Threads wait at each cut in a queue, and resume in full warps.
  bool IsQueued = false;
  /// Of a loop of unknown length, before a stage finishes it. Zero for the
  /// default.
  unsigned Rounds = 0;
  /// Loops that must not be unrolled.
  std::set<model::StatementId> Rolled;
  /// Statements whose calls must not be inlined.
  std::set<model::StatementId> Outlined;
  /// Locals that live in scratch.
  std::set<model::VariableId> Moved;

  auto operator<=>(const Plan &) const = default;
};

} // namespace ksplit::plan

#endif

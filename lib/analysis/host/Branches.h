// The arms of branches that all threads take alike. What follows an early exit
// is an arm too:
//
//   if (!isOn)
//     return;
//   heat(x);        runs only if isOn
#ifndef KSPLIT_ANALYSIS_HOST_BRANCHES_H
#define KSPLIT_ANALYSIS_HOST_BRANCHES_H

#include "analysis/host/HostValues.h"

namespace ksplit::analysis {

struct Arm {
  std::vector<const model::Statement *> Statements;
  /// Holds whenever the arm runs.
  HostExpr Runs;
  /// What that rests on. An arm with an Obstacle cannot be left out.
  Trace Met;
  /// The arm that holds this one, by its position in the list.
  std::optional<size_t> Within;
  /// The statement by which a plan names it. None if it is empty.
  model::StatementId First = model::None;
};

/// Outer arms come before those in them. \p WithObstacles adds those that would
/// be arms but for an obstacle.
std::vector<Arm> findBranches(const Facts &Analysis, LoadFilter IsSteady,
                              bool WithObstacles);

/// The statements that constant conditions keep from running.
std::set<model::StatementId> findRuledOut(const Facts &Analysis);

/// Holds if each enumeration that selects one of \p Arms has the value of an
/// enumerator, and each floating-point number is plain. That is likely and not
/// certain, so no result may rest on it.
HostExpr usualArguments(const model::Kernel &Kernel, llvm::ArrayRef<Arm> Arms);

} // namespace ksplit::analysis

#endif

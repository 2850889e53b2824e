// Integers that are the same in all threads of a launch, in terms of the
// kernel's parameters.
#ifndef KSPLIT_ANALYSIS_HOST_HOSTVALUES_H
#define KSPLIT_ANALYSIS_HOST_HOSTVALUES_H

#include "analysis/flow/Facts.h"
#include "analysis/host/HostExpr.h"

namespace ksplit::analysis {

/// A load from device memory whose address depends only on the arguments.
struct UniformLoad {
  const model::Expression *Source = nullptr;
  HostExpr Value;
};

/// Nothing if the value may differ between threads, or working it out may trap.
std::optional<HostExpr> hostValue(const Facts &Analysis,
                                  const model::Expression &Source);

/// As hostValue, for a value that is used as a truth.
std::optional<HostExpr> hostCondition(const Facts &Analysis,
                                      const model::Expression &Source);

/// What was met on the way from a branch's test back to the arguments.
struct Trace {
  std::vector<UniformLoad> Loads;
  /// The values that are of an enumeration, with its key in the kernel.
  std::map<HostExpr, unsigned> Enumerations;
  /// Why a part that may be the same in all threads is unknown.
  std::string Obstacle;
  /// That part is in device memory, at the same address for all threads.
  bool IsInMemory = false;

  void add(const Trace &More);
};

/// Says which loads a test may rest on. If it is null, none.
using LoadFilter = llvm::function_ref<bool(const UniformLoad &)>;

/// As hostValue, for a switch. It may compare floating-point arguments, and
/// then has the device's value only where `isInDoubt` (Weakening.h) does not
/// hold.
std::optional<HostExpr> hostSelector(const Facts &Analysis,
                                     const model::Expression &Source,
                                     LoadFilter IsSteady, Trace &Met);

} // namespace ksplit::analysis

#endif

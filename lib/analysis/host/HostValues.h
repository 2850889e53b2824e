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
/// With \p Loads it may read device memory, and is then only for a stage.
std::optional<HostExpr> hostValue(const Facts &Analysis,
                                  const model::Expression &Source,
                                  std::vector<UniformLoad> *Loads = nullptr);

/// As hostValue, for a value that is used as a truth.
std::optional<HostExpr> hostCondition(const Facts &Analysis,
                                      const model::Expression &Source,
                                      std::vector<UniformLoad> *Loads);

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
/// then has the device's value only where `isInDoubt` does not hold.
std::optional<HostExpr> hostSelector(const Facts &Analysis,
                                     const model::Expression &Source,
                                     LoadFilter IsSteady, Trace &Met);

/// Holds if \p Value compares a NaN, or a subnormal, which either side may
/// flush.
HostExpr isInDoubt(const HostExpr &Value);

/// Holds whenever \p Test has that \p Outcome in any thread. For `isOn && x[i]`
/// to be true, that is `isOn`.
HostExpr neededFor(const Facts &Analysis, const model::Expression &Test,
                   bool Outcome, LoadFilter IsSteady, Trace &Met);

} // namespace ksplit::analysis

#endif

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

} // namespace ksplit::analysis

#endif

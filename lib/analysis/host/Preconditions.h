// What the wrapper must find true before it runs a variant.
#ifndef KSPLIT_ANALYSIS_HOST_PRECONDITIONS_H
#define KSPLIT_ANALYSIS_HOST_PRECONDITIONS_H

#include "analysis/host/TripCount.h"
#include "analysis/memory/Overlap.h"

namespace ksplit::analysis {

struct Precondition {
  enum class Sort {
    /// Two regions share no byte. Each is a pointer and a Range.
    Apart,
    /// A Range is not zero.
    NonZero,
    /// A Range does not lie between two bounds.
    Outside,
    /// A trip count is known.
    Bounded,
    /// A Type can be loaded at a pointer plus bytes.
    Readable,
    /// An offset is less than a size.
    Within,
  };

  Sort Kind;
  std::vector<HostExpr> Operands;
  IntegerType Type;

  bool operator==(const Precondition &) const = default;
};

std::vector<Precondition> preconditionsOf(const Facts &Analysis,
                                          const LaunchChecks &Checks);

/// For a stage to make \p Load where the kernel would not. Nothing if it
/// always can.
std::optional<Precondition> preconditionOf(const model::Kernel &Kernel,
                                           const HostExpr &Load);

/// The most iterations, or a negative number if the arguments give no bound.
HostExpr mostIterationsOf(const Facts &Analysis, const TripCount &Loop);

} // namespace ksplit::analysis

#endif

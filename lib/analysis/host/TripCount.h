// Loops whose length the host can bound from the arguments and the grid.
#ifndef KSPLIT_ANALYSIS_HOST_TRIPCOUNT_H
#define KSPLIT_ANALYSIS_HOST_TRIPCOUNT_H

#include "analysis/flow/Facts.h"
#include "analysis/host/HostExpr.h"
#include <variant>

namespace ksplit::analysis {

/// An integer that the host has, or a sum whose range the host can work out.
using HostValue = std::variant<HostExpr, Polynomial>;

/// `for (i = First; i < Bound; i += Stride)`, with no other way out.
struct TripCount {
  HostValue First;
  HostValue Bound;
  HostValue Stride;
  /// Bound - First, if that is the same in all threads and neither of them is.
  std::optional<Polynomial> Span;
  bool Descends = false;
  bool IncludesBound = false;
  /// The counter's values that mean the same in every type it is read as.
  int64_t Least = 0;
  int64_t Most = 0;
  /// Unless this holds, no thread gets to the loop.
  HostExpr IsReached = HostExpr::truth(true);
};

std::optional<TripCount> tripCountOf(Facts &Analysis,
                                     const model::Statement &Loop);

} // namespace ksplit::analysis

#endif

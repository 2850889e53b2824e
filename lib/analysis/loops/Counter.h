// The counter of a loop such as `for (j = first; j < bound; j += 2)`.
#ifndef KSPLIT_ANALYSIS_LOOPS_COUNTER_H
#define KSPLIT_ANALYSIS_LOOPS_COUNTER_H

#include "analysis/flow/Facts.h"

namespace ksplit::analysis {

struct Counter {
  model::PlaceId Place = 0;
  int64_t Stride = 0;
};

/// Unset unless the step of \p Loop only adds a constant to an integer that has
/// a name, and that nothing else in the loop writes.
std::optional<Counter> counterOf(const Facts &Analysis, const Node &Loop);

/// True if the test of \p Loop is a comparison that has no effect, that can be
/// made with any value of the counter, and that reads no other variable that
/// the loop writes.
bool hasFixedBound(Facts &Analysis, const Node &Loop, const Counter &Counted);

/// \p Code, without the sequences that hold nothing else.
const model::Expression &onlyPartOf(const model::Expression &Code);

/// What may be written below \p Root.
PlaceSet writesOf(const Node &Root);

} // namespace ksplit::analysis

#endif

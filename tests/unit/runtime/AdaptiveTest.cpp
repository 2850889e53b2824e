// How an adaptive wrapper chooses.
#include "Chain.h"

namespace {
using ksplit2::launch;
using ksplit2::detail::Race;
using Adaptive = RuntimeTest;

/// Returns how many of the launches ran the split.
template <class Times> int splitsIn(Race &race, int launches, Times timeOf) {
  for (int each = 0; each < 4; ++each)
    EXPECT_FALSE(runsStages(plan, launch(2, 32, 0, &captured)));
  EXPECT_TRUE(machine.recordedOn.empty());
}

} // namespace

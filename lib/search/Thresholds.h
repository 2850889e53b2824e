// The sizes of grid from which a wrapper runs its stages.
#ifndef KSPLIT_SEARCH_THRESHOLDS_H
#define KSPLIT_SEARCH_THRESHOLDS_H

#include "search/Decision.h"

namespace ksplit::search {

double launchesOf(const program::Variant &Variant);

/// For each multiprocessor, the threads that repay one variant's launches.
unsigned leastThreadsOf(const Subject &Kernel, const Candidate &Compiled,
                        size_t Variant);

/// Puts them into the plan of the Best.
void setThresholds(Decision &Verdict, bool Force);

} // namespace ksplit::search

#endif

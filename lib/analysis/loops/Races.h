// Whether a kernel may load what its other threads change by atomics. Code
// often does so on purpose, and two lanes of a team might then see different
// values. Another member of an array's elements is no such load, nor is the
// copy of a member that nothing reads.
#ifndef KSPLIT_ANALYSIS_LOOPS_RACES_H
#define KSPLIT_ANALYSIS_LOOPS_RACES_H

#include "analysis/flow/Facts.h"

namespace ksplit::analysis {

bool mayLoadWhatAtomicsChange(Facts &Analysis);

} // namespace ksplit::analysis

#endif

// Locals that a kernel may read before it gives them a value. A split moves
// such a read, and with it whatever the original happened to find there.
#ifndef KSPLIT_ANALYSIS_FLOW_UNSET_H
#define KSPLIT_ANALYSIS_FLOW_UNSET_H

#include "analysis/flow/Facts.h"

namespace ksplit::analysis {

/// It follows paths that may never run, so it only helps to explain a mismatch.
std::optional<Diagnostic> findUnsetReads(Facts &Analysis);

} // namespace ksplit::analysis

#endif

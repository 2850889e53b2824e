// Whether threads reach a loop at all. The wrapper would otherwise launch all
// its rounds for nothing, and there can be billions.
#ifndef KSPLIT_PROGRAM_STEPS_GUARDS_H
#define KSPLIT_PROGRAM_STEPS_GUARDS_H

#include "analysis/host/HostValues.h"

namespace ksplit::program {

/// What must hold of the arguments for a thread to get from \p Root to \p Loop.
/// Nothing if that also depends on more than the threads' indices.
std::optional<analysis::HostExpr>
conditionToReach(const analysis::Facts &Analysis, const analysis::Node &Root,
                 const analysis::Node &Loop);

} // namespace ksplit::program

#endif

// A loop is a wait if another thread may have to run before it can end. That is
// taken to be so when its exit depends on a poll: an atomic, a volatile or
// uncached load, or any load beside a fence. The exceptions need a proof.
#ifndef KSPLIT_ANALYSIS_FLOW_WAITS_H
#define KSPLIT_ANALYSIS_FLOW_WAITS_H

#include "analysis/flow/Facts.h"

namespace ksplit::analysis {

/// \p Loop may also be a block in which a goto jumps back. With \p MayGoto, a
/// goto in the loop may leave it.
bool mayWait(Facts &Analysis, const Node &Loop, bool MayGoto);

} // namespace ksplit::analysis

#endif

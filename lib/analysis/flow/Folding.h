// The compiler folds an approximate function of a constant exactly, so with
// another last bit than the GPU gives. A stage holds only some paths through a
// branch or a loop, and may see a constant where the whole kernel does not.
#ifndef KSPLIT_ANALYSIS_FLOW_FOLDING_H
#define KSPLIT_ANALYSIS_FLOW_FOLDING_H

#include "analysis/flow/Facts.h"

namespace ksplit::analysis {

/// The places that \p Merge writes and that are constants on some path through
/// it. Empty unless an approximate call may then have constant arguments.
PlaceSet findExposedConstants(Facts &Analysis, const model::Statement &Merge);

/// True if constants alone may end \p Loop, so that it can be unrolled in full.
bool findsConstantEnd(Facts &Analysis, const model::Statement &Loop);

/// True if any approximate call of the kernel may have constant arguments.
bool findsFoldedCall(Facts &Analysis);

} // namespace ksplit::analysis

#endif

// A stage holds only part of a kernel, so nvcc may find code in it that is
// unused, unreachable or not yet set. Such warnings are turned off around the
// stages, unless these plainly draw none.
#ifndef KSPLIT_EMIT_WARNINGS_H
#define KSPLIT_EMIT_WARNINGS_H

#include "emit/Site.h"

namespace ksplit::emit {

/// Errs toward true.
bool mayDrawWarnings(const StageSite &Site);

} // namespace ksplit::emit

#endif

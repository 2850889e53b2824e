// The part of a wrapper that picks a variant and names its stages.
#ifndef KSPLIT_EMIT_HOSTSTEPS_H
#define KSPLIT_EMIT_HOSTSTEPS_H

#include "emit/Site.h"
#include "emit/Writer.h"

namespace ksplit::emit {

/// As calls on the wrapper's `run`.
void printHostSteps(const SplitKernel &Split, const Names &Names, Writer &Out);

} // namespace ksplit::emit

#endif

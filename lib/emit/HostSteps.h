// The part of a wrapper that picks a variant and names its stages.
#ifndef KSPLIT_EMIT_HOSTSTEPS_H
#define KSPLIT_EMIT_HOSTSTEPS_H

#include "emit/Site.h"
#include "emit/Writer.h"

namespace ksplit::emit {

/// As calls on the wrapper's `run`.
/// \p LastCall, if any, is that of the member of the run that follows them.
void printHostSteps(const SplitKernel &Split, const Names &Names, Writer &Out,
                    const std::string &LastCall = "");

} // namespace ksplit::emit

#endif

// The part of a wrapper that launches the stages for one batch.
#ifndef KSPLIT_EMIT_LAUNCHES_H
#define KSPLIT_EMIT_LAUNCHES_H

#include "emit/Entry.h"

namespace ksplit::emit {

/// As a lambda.
void printLaunches(const SplitKernel &Source, const Names &Chosen, Writer &Out);

} // namespace ksplit::emit

#endif

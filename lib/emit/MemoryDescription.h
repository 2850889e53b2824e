// What the checker needs to know of a kernel's memory.
#ifndef KSPLIT_EMIT_MEMORYDESCRIPTION_H
#define KSPLIT_EMIT_MEMORYDESCRIPTION_H

#include "analysis/flow/Facts.h"
#include "emit/Writer.h"

namespace ksplit::emit {

/// Prints the members of a ksplit2::Memory.
void printMemoryDescription(const analysis::Facts &Analysis, Writer &Out);

} // namespace ksplit::emit

#endif

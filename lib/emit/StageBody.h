// Prints a stage's statements, in the user's own text wherever it still holds.
#ifndef KSPLIT_EMIT_STAGEBODY_H
#define KSPLIT_EMIT_STAGEBODY_H

#include "emit/Names.h"
#include "emit/Writer.h"

namespace ksplit::emit {

void printStageBody(const model::Kernel &Kernel, const program::Program &Parts,
                    const program::Stage &Printed, const Names &Chosen,
                    Writer &Out);

/// The type of a field's member in the frame.

} // namespace ksplit::emit

#endif

// Prints a stage's statements, in the user's own text wherever it still holds.
#ifndef KSPLIT_EMIT_STAGEBODY_H
#define KSPLIT_EMIT_STAGEBODY_H

#include "emit/Site.h"
#include "emit/Writer.h"

namespace ksplit::emit {

void printStageBody(const StageSite &Site, Writer &Out);

} // namespace ksplit::emit

#endif

// The struct in which a warp carries its values between stages.
#ifndef KSPLIT_EMIT_FRAME_H
#define KSPLIT_EMIT_FRAME_H

#include "emit/Names.h"
#include "emit/Writer.h"

namespace ksplit::emit {

void printFrame(const model::Kernel &Kernel, const program::Variant &Variant,
                const VariantNames &Names, Writer &Out);

} // namespace ksplit::emit

#endif

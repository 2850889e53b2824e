// The code that takes a block's shared memory from one stage to the next.
#ifndef KSPLIT_EMIT_SHAREDMEMORY_H
#define KSPLIT_EMIT_SHAREDMEMORY_H

#include "emit/Site.h"
#include "emit/Writer.h"

namespace ksplit::emit {

void printSharedStruct(const model::Kernel &Kernel,
                       const program::Variant &Variant,
                       const VariantNames &Names, Writer &Out);

/// Declares the hoisted objects that the stage uses, and restores those it
/// needs.
void printSharedPrologue(const StageSite &Site, Writer &Out);
void printSharedEpilogue(const StageSite &Site, Writer &Out);

/// True if threads must really exit, as the stage's own barriers or warp
/// intrinsics would wait for them. Only those that suspend then save.
bool savesWithSuspended(const program::Stage &Stage);

/// False if the stage can be launched without the user's dynamic shared memory.
bool needsDynamicShared(const StageSite &Site);

} // namespace ksplit::emit

#endif

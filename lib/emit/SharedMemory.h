// The code that takes a block's shared memory from one stage to the next.
#ifndef KSPLIT_EMIT_SHAREDMEMORY_H
#define KSPLIT_EMIT_SHAREDMEMORY_H

#include "emit/Stages.h"

namespace ksplit::emit {

void printSharedStruct(const SplitKernel &Source, const Names &Chosen,
                       Writer &Out);
/// Declares the hoisted objects that the stage uses, and restores those it
/// needs.
void printSharedPrologue(const SplitKernel &Source,
                         const program::Stage &Printed, const Names &Chosen,
                         Writer &Out);
void printSharedEpilogue(const SplitKernel &Source,
                         const program::Stage &Printed, const Names &Chosen,
                         Writer &Out);

/// True if threads must really exit, as the stage's own barriers or warp
/// intrinsics would wait for them. Only those that suspend then save.
bool savesWithSuspended(const program::Stage &Asked);
/// False if the stage can be launched without the user's dynamic shared memory.
bool needsDynamicShared(const SplitKernel &Source, const program::Stage &Asked);

} // namespace ksplit::emit

#endif

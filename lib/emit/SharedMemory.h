// The code that takes a block's shared memory from one stage to the next.
#ifndef KSPLIT_EMIT_SHAREDMEMORY_H
#define KSPLIT_EMIT_SHAREDMEMORY_H

#include "emit/Site.h"
#include "emit/Writer.h"

namespace ksplit::emit {

/// A type of the variable's size and alignment.
std::string roomFor(const model::Variable &Named);

void printSharedStruct(const model::Kernel &Kernel,
                       const program::Variant &Variant,
                       const VariantNames &Names, Writer &Out);

/// Declares the hoisted objects that the stage uses, and restores those it
/// needs.
void printSharedPrologue(const StageSite &Site, Writer &Out);
void printSharedEpilogue(const StageSite &Site, Writer &Out);

/// The statements stand in a lambda, so that the saves follow each `return`.
bool returnsToSave(const StageSite &Site);
/// A thread sets `suspends` at a cut, as only those that do so save.
bool notesSuspension(const StageSite &Site);

/// False if the stage can be launched without the user's dynamic shared memory.
bool needsDynamicShared(const StageSite &Site);

} // namespace ksplit::emit

#endif

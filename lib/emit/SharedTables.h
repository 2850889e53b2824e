// The code that takes a table in shared memory from the first stage to every
// block of the later ones. See program/frame/SharedTables.h.
#ifndef KSPLIT_EMIT_SHAREDTABLES_H
#define KSPLIT_EMIT_SHAREDTABLES_H

#include "emit/Site.h"
#include "emit/Writer.h"

namespace ksplit::emit {

void printTablesStruct(const model::Kernel &Kernel,
                       const program::Variant &Variant,
                       const VariantNames &Names, Writer &Out);

/// It takes all threads of the block, and so stands before any leaves.
void printTableRestores(const StageSite &Site, Writer &Out);

bool savesTables(const StageSite &Site);
/// Stands where all threads come once they are done.
void printTableSaves(const StageSite &Site, Writer &Out);

} // namespace ksplit::emit

#endif

// Unrolls loops in full, so that the arrays that they index can be registers.
#ifndef KSPLIT_PROGRAM_EDITS_UNROLLING_H
#define KSPLIT_PROGRAM_EDITS_UNROLLING_H

#include "analysis/flow/Facts.h"
#include "program/edits/SmallEdits.h"

namespace ksplit::program {

/// Why \p Loop may not get `#pragma unroll`, whatever the cuts.
std::optional<Diagnostic> whyNotUnrolled(analysis::Facts &Analysis,
                                         const model::Statement &Loop);

/// Marks the way to \p Loops in \p Root, and notes them in \p Edited.
llvm::Error unroll(analysis::Facts &Analysis,
                   const std::set<model::StatementId> &Loops,
                   analysis::Node &Root, SmallEdits &Edited);

} // namespace ksplit::program

#endif

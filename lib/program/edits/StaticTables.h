// Makes local tables of constants static. One that a stage's own text holds is
// declared anew there, and no longer crosses a cut. For one in a callee, the
// stage calls copies of the functions on the way.
#ifndef KSPLIT_PROGRAM_EDITS_STATICTABLES_H
#define KSPLIT_PROGRAM_EDITS_STATICTABLES_H

#include "analysis/flow/Facts.h"
#include "program/edits/SmallEdits.h"

namespace ksplit::program {

/// Why that one of Kernel::Tables must stay as it is.
std::optional<Diagnostic> whyNotStatic(analysis::Facts &Analysis,
                                       unsigned TableIndex);

/// Changes \p Root, and notes in \p Edited what the printer needs.
llvm::Error makeStatic(analysis::Facts &Analysis,
                       llvm::ArrayRef<std::string> Names, analysis::Node &Root,
                       SmallEdits &Edited);

} // namespace ksplit::program

#endif

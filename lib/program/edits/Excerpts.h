// Has a variant call copies of its callees in other source files, which the
// compiler can then inline.
#ifndef KSPLIT_PROGRAM_EDITS_EXCERPTS_H
#define KSPLIT_PROGRAM_EDITS_EXCERPTS_H

#include "analysis/flow/Facts.h"
#include "program/edits/SmallEdits.h"

namespace ksplit::program {

/// The names of Kernel::Excerpts that the kernel's own file calls.
std::set<std::string> importedNames(const model::Kernel &Owner);

/// Why the functions of that name must stay in their file.
std::optional<Diagnostic> findCopyObstacle(analysis::Facts &Analysis,
                                           const std::string &Name);

/// Notes in \p Edited those that \p Root calls, with what they call in turn.
llvm::Error copyIn(analysis::Facts &Analysis, llvm::ArrayRef<std::string> Names,
                   const analysis::Node &Root, SmallEdits &Edited);

} // namespace ksplit::program

#endif

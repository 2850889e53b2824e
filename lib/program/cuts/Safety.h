// The rules that look at what lies on the two sides of a cut.
#ifndef KSPLIT_PROGRAM_CUTS_SAFETY_H
#define KSPLIT_PROGRAM_CUTS_SAFETY_H

#include "program/frame/History.h"

namespace ksplit::program {

/// Adds to \p Checks what the order of the cut's outputs depends on.
llvm::Error checkCut(const analysis::Facts &Analysis,
                     const analysis::Overlap &Aliases, const Placement &Placed,
                     const History &Past, analysis::LaunchChecks &Checks);

/// True if the stage's threads work together, or a callee reads their indices.
bool needsItsBlock(const Stage &Asked);

/// True if they use shared memory other than tables, asynchronous copies, or
/// one of \p Forbidden.
bool needsNeighbours(const Stage &Asked, model::Traits Forbidden);

/// True if the statement does nothing but store to device memory.
bool isOutput(const model::Kernel &Kernel, const analysis::Node &Statement);

llvm::Error checkRedeclarations(const model::Kernel &Kernel,
                                const Variant &Built);

} // namespace ksplit::program

#endif

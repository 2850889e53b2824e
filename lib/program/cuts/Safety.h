// The rules that look at what lies on the two sides of a cut.
#ifndef KSPLIT_PROGRAM_CUTS_SAFETY_H
#define KSPLIT_PROGRAM_CUTS_SAFETY_H

#include "program/frame/History.h"

namespace ksplit::program {

/// Adds to \p Checks what the order of the cut's outputs depends on.
llvm::Error checkCut(const analysis::Facts &Known,
                     const analysis::Overlap &Aliases, const Placement &Placed,
                     const History &Past, analysis::LaunchChecks &Checks);

/// True if the stage's threads work together, or a callee reads their indices.
bool needsItsBlock(const Stage &Asked);

/// Queued threads lose their blocks and their lanes.
llvm::Error checkQueues(const analysis::Facts &Known, const Program &Parts);

/// True if the statement does nothing but store to device memory.
bool isOutput(const model::Kernel &Kernel, const analysis::Node &Statement);

llvm::Error checkRedeclarations(const model::Kernel &Kernel,
                                const Program &Parts);

} // namespace ksplit::program

#endif

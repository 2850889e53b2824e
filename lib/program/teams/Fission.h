// Writes the body of a shared loop twice: as its lanes run it ahead, and as
// they then run it in order.
#ifndef KSPLIT_PROGRAM_TEAMS_FISSION_H
#define KSPLIT_PROGRAM_TEAMS_FISSION_H

#include "program/teams/StepMaker.h"

namespace ksplit::program {

/// Adds to a block what stands for a statement that all lanes run. The second
/// node is the statement as it is printed there.
using Replicator = llvm::function_ref<void(const analysis::Node &Source,
                                           const analysis::Node &Printed,
                                           analysis::Node &Block)>;

/// The Round that stands for the body of \p Loop, which becomes the last of the
/// team's loops.
analysis::Node divideLoop(const model::Kernel &Kernel,
                          const analysis::Node &Loop,
                          const analysis::Sharing &Parts, StepMaker &Maker,
                          Replicator Replicate);

} // namespace ksplit::program

#endif

// Takes out of a finished stage what only its making needed, so that it reads
// as if it had been written that way:
//
//   int step;
//   {                                  int step = restore;
//     unsigned event;        ->
//     step = restore;
//   }
#ifndef KSPLIT_PROGRAM_STAGES_TIDYING_H
#define KSPLIT_PROGRAM_STAGES_TIDYING_H

#include "analysis/flow/Flow.h"

namespace ksplit::program {

void tidy(const model::Kernel &Kernel, analysis::Node &Body);

/// True for the remains of a statement around the cut that hold no name.
bool needsNoBraces(const model::Kernel &Kernel, const analysis::Node &Block);

} // namespace ksplit::program

#endif

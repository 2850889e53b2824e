// A *table* is shared memory that the first stage fills alike in every block,
// and that later stages only read. One block of a batch leaves it in scratch,
// and any block can take it from there. So its readers may be regrouped.
//
//   __shared__ float odds[128];
//   odds[threadIdx.x] = in[threadIdx.x];    stage 1: fill; the first block
//   __syncthreads();                                 saves odds
//   // ksplit: sort kind
//   out[i] = f(odds[kind]);                 stage 2: each block restores odds
#ifndef KSPLIT_PROGRAM_FRAME_SHAREDTABLES_H
#define KSPLIT_PROGRAM_FRAME_SHAREDTABLES_H

#include "program/Variant.h"

namespace ksplit::program {

/// Makes tables of the kept shared memory that regrouped threads read, or says
/// why it is none. Adds to the variant's checks what that depends on.
llvm::Error findSharedTables(analysis::Facts &Analysis,
                             const analysis::Overlap &Aliases, bool EndsInTeams,
                             Variant &Built);

} // namespace ksplit::program

#endif

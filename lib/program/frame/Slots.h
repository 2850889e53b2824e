// Lets a field take the room of one that no stage needs any more, which keeps
// the frame small enough to stay in the cache.
#ifndef KSPLIT_PROGRAM_FRAME_SLOTS_H
#define KSPLIT_PROGRAM_FRAME_SLOTS_H

#include "program/Variant.h"

namespace ksplit::program {

std::vector<std::vector<unsigned>> assignSlots(const model::Kernel &Kernel,
                                               const Variant &Built);

} // namespace ksplit::program

#endif

// Lets a field take the room of one that no stage needs any more, which keeps
// the frame small enough to stay in the cache.
#ifndef KSPLIT_PLAN_SLOTS_H
#define KSPLIT_PLAN_SLOTS_H

#include "plan/Plan.h"

namespace ksplit::plan {

std::vector<std::vector<unsigned>> assignSlots(const model::Kernel &Kernel,
                                               const Split &Parts);

} // namespace ksplit::plan

#endif

#include "program/frame/Reloading.h"

namespace ksplit::program {
using namespace analysis;
using Holds = AccessIndex::Holds;

Reloading::Reloading(const Facts &Known, const Overlap &Aliases,
                     const History &Past, bool ReplaysGuards)
    : Pointers(Known.pointers()), OnTheWay(Aliases, Holds::Stores),
      OffTheWay(Aliases, Holds::Stores), Anywhere(Aliases, Holds::Stores) {
  for (auto [Index, Each] : llvm::enumerate(Past.steps())) {
    if (ReplaysGuards && Each.Diverts)
      EndOfReplayedByAll = Index + 1;
    if (Each.Does.Does & model::Synchronizing)
      EndOfSynchronized = Index + 1;
    if (Each.DeferredTo < Past.number())
      OnTheWay.add(Each.Does, Index);
  }
  if (Past.offTheWay().Does & model::Synchronizing)
    EndOfSynchronized = std::max(EndOfSynchronized, EndOfReplayedByAll);
  OffTheWay.add(Past.offTheWay());
  Anywhere.add(Known.effects());
}

bool Reloading::isUnchanged(const Access &Load, size_t Index,
                            LaunchChecks *Checks) {
  if (Load.IsShared || llvm::any_of(Load.Objects, [&](ObjectId Each) {
        return Pointers.isPrivate(Each);
      }))
    return false;
  if (Index < EndOfSynchronized)
    return Anywhere.misses(Load, 0, true, Checks);
  if (Index < EndOfReplayedByAll && !OffTheWay.misses(Load, 0, false, Checks))
    return false;
  return OnTheWay.misses(Load, Index, false, Checks);
}

} // namespace ksplit::program

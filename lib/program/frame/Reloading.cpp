#include "program/frame/Reloading.h"

namespace ksplit::program {
using namespace analysis;
using Holds = AccessIndex::Holds;

Reloading::Reloading(const Facts &Analysis, const Overlap &Aliases,
                     const History &Past, bool ReplaysGuards)
    : Pointers(Analysis.pointers()), OnTheWay(Aliases, Holds::Stores),
      OffTheWay(Aliases, Holds::Stores), Anywhere(Aliases, Holds::Stores) {
  for (auto [Index, Passed] : llvm::enumerate(Past.steps())) {
    if (ReplaysGuards && Passed.Diverts)
      EndOfReplayedByAll = Index + 1;
    if (Passed.Does.Does & model::Synchronizing)
      EndOfSynchronized = Index + 1;
    if (Passed.DeferredTo < Past.number())
      OnTheWay.add(Passed.Does, Index);
  }
  if (Past.offTheWay().Does & model::Synchronizing)
    EndOfSynchronized = std::max(EndOfSynchronized, EndOfReplayedByAll);
  OffTheWay.add(Past.offTheWay());
  Anywhere.add(Analysis.effects());
}

bool Reloading::isUnchanged(const Access &Load, size_t Index,
                            LaunchChecks *Checks) {
  if (Load.IsShared || llvm::any_of(Load.Objects, [&](ObjectId Object) {
        return Pointers.isPrivate(Object);
      }))
    return false;
  if (Index < EndOfSynchronized)
    return Anywhere.misses(Load, 0, true, Checks);
  if (Index < EndOfReplayedByAll && !OffTheWay.misses(Load, 0, false, Checks))
    return false;
  return OnTheWay.misses(Load, Index, false, Checks);
}

} // namespace ksplit::program

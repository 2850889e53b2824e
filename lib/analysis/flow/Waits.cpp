#include "analysis/flow/Waits.h"
#include "analysis/flow/Counting.h"
#include "analysis/flow/Retries.h"
#include "analysis/flow/Slice.h"

namespace ksplit::analysis {
using namespace model;

namespace {
using Use = LoopDependence::Use;

/// Instructions. An iteration with more does work of its own.
constexpr double LongestSpin = 24;

/// The instructions of one iteration.
double lengthOf(const Node &Loop) {
  double Instructions = 0;
  for (const Node &Part : llvm::drop_begin(Loop.Children))
    forEachRun(Part, 1, [&](const Node &Code, double Times) {
      Instructions += Code.Own->Cost.Instructions * Times;
    });
  return Instructions;
}

bool readsOnlySharedMemory(const PointsTo &Pointers, const Use &Read) {
  return llvm::all_of(Pointers.addressOf(*Read.Source).Targets,
                      [&](const Target &At) {
                        const Variable *Named = Pointers.variableOf(At.Object);
                        return Named && Named->Kind == Storage::Shared;
                      });
}

/// Only another thread can change the outcome of the loop's test.
bool standsStill(const LoopDependence &Depends) {
  return !Depends.evolves(Depends.ofExit()) &&
         llvm::all_of(Depends.readsIn(Depends.ofExit()), [&](const Use *Read) {
           return Depends.writersOf(*Read->Source).empty();
         });
}

/// A wait with a time-out ends by itself too, but with the wrong outcome. It
/// does nothing but ask the same question.
bool onlyAsksAgain(const Node &Loop, const LoopDependence &Depends,
                   llvm::ArrayRef<const Use *> Polls) {
  return lengthOf(Loop) <= LongestSpin &&
         llvm::all_of(Depends.uses(), [&](const Use &Each) {
           const Expression &Access = *Each.Source;
           auto Kind = static_cast<AtomicKind>(Access.Id);
           bool Draws =
               (Kind == AtomicKind::Adds || Kind == AtomicKind::Subtracts) &&
               Access.Operands[1].Value != 0;
           return !Each.IsMemory || (llvm::is_contained(Polls, &Each) &&
                                     !Draws && !Depends.evolves(Each.Address));
         });
}

} // namespace

bool mayWait(Facts &Known, const Node &Loop, bool MayGoto) {
  bool IsLoop = Loop.Kind == Shape::Loop;
  Traits Does = traitsOf(Loop);
  // With nothing that makes it load again, a loop can spin only by accident of
  // the compiler. The plainest of those are still found.
  if ((Does & (Polling | Fence)) == 0 &&
      (!IsLoop || Loop.Source->Span ||
       ((Does & Observable) == 0 && lengthOf(Loop) > LongestSpin)))
    return false;

  LoopDependence Depends(Known, Loop, MayGoto);
  std::vector<const Use *> Reads = Depends.readsIn(Depends.ofExit());
  // No thread of the block can be past a loop in which all of them meet.
  if (Depends.meetsBlock())
    llvm::erase_if(Reads, [&](const Use *Read) {
      return readsOnlySharedMemory(Known.pointers(), *Read);
    });
  // A summary's stores may only seem to change what the loop tests.
  bool AllPoll = (Does & (Fence | Barrier)) == Fence ||
                 (Does & (Fence | Summarized)) == (Fence | Summarized) ||
                 standsStill(Depends);
  std::vector<const Use *> Polls;
  llvm::copy_if(Reads, std::back_inserter(Polls), [&](const Use *Read) {
    return AllPoll || (Read->Source->Does & Polling) != 0;
  });
  if (Polls.empty() || !IsLoop)
    return !Polls.empty();
  if (countsToItsEnd(Known, Loop, Depends) &&
      !onlyAsksAgain(Loop, Depends, Polls))
    return false;
  return !endsWhenAlone(Known, *Loop.Source);
}

} // namespace ksplit::analysis

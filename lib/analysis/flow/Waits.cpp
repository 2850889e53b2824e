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
                        const Variable *Object = Pointers.variableOf(At.Object);
                        return Object && Object->Kind == Storage::Shared;
                      });
}

/// Only another thread can change the outcome of the loop's test.
bool standsStill(const LoopDependence &Dependence) {
  return !Dependence.evolves(Dependence.ofExit()) &&
         llvm::all_of(Dependence.readsIn(Dependence.ofExit()),
                      [&](const Use *Read) {
                        return Dependence.writersOf(*Read->Source).empty();
                      });
}

/// A wait with a time-out ends by itself too, but with the wrong outcome. It
/// does nothing but ask the same question.
bool onlyAsksAgain(const Node &Loop, const LoopDependence &Dependence,
                   llvm::ArrayRef<const Use *> Polls) {
  return lengthOf(Loop) <= LongestSpin &&
         llvm::all_of(Dependence.uses(), [&](const Use &Usage) {
           const Expression &Access = *Usage.Source;
           auto Kind = static_cast<AtomicKind>(Access.Id);
           bool Draws =
               (Kind == AtomicKind::Adds || Kind == AtomicKind::Subtracts) &&
               Access.Operands[1].Value != 0;
           return !Usage.IsMemory ||
                  (llvm::is_contained(Polls, &Usage) && !Draws &&
                   !Dependence.evolves(Usage.Address));
         });
}

} // namespace

bool mayWait(Facts &Analysis, const Node &Loop, bool MayGoto) {
  bool IsLoop = Loop.Kind == Shape::Loop;
  Traits LoopTraits = traitsOf(Loop);
  // With nothing that makes it load again, a loop can spin only by accident of
  // the compiler. The plainest of those are still found.
  if ((LoopTraits & (Polling | Fence)) == 0 &&
      (!IsLoop || Loop.Source->Span ||
       ((LoopTraits & Observable) == 0 && lengthOf(Loop) > LongestSpin)))
    return false;

  LoopDependence Dependence(Analysis, Loop, MayGoto);
  std::vector<const Use *> Reads = Dependence.readsIn(Dependence.ofExit());
  // No thread of the block can be past a loop in which all of them meet.
  if (Dependence.meetsBlock())
    llvm::erase_if(Reads, [&](const Use *Read) {
      return readsOnlySharedMemory(Analysis.pointers(), *Read);
    });
  // A summary's stores may only seem to change what the loop tests.
  bool AllPoll = (LoopTraits & (Fence | Barrier)) == Fence ||
                 (LoopTraits & (Fence | Summarized)) == (Fence | Summarized) ||
                 standsStill(Dependence);
  std::vector<const Use *> Polls;
  llvm::copy_if(Reads, std::back_inserter(Polls), [&](const Use *Read) {
    return AllPoll || (Read->Source->Does & Polling) != 0;
  });
  if (Polls.empty() || !IsLoop)
    return !Polls.empty();
  if (countsToItsEnd(Analysis, Loop, Dependence) &&
      !onlyAsksAgain(Loop, Dependence, Polls))
    return false;
  return !endsWhenAlone(Analysis, *Loop.Source);
}

} // namespace ksplit::analysis

// Whether two accesses in a loop can touch the same bytes, by their addresses
// as traceIteration gives them. A team works on at most 32 iterations at a
// time, so only those count that are closer than that.
#ifndef KSPLIT_ANALYSIS_LOOPS_DISTANCE_H
#define KSPLIT_ANALYSIS_LOOPS_DISTANCE_H

#include "analysis/loops/CodeTrace.h"
#include "analysis/memory/Overlap.h"

namespace ksplit::analysis {

constexpr unsigned LongestRound = 32;

/// False if two accesses are to different members of an array's elements,
/// whichever those are. A product that \p IsFixed has the same value in both.
bool mayMeetAsMembers(const Polynomial &First, uint64_t FirstSize,
                      const Polynomial &Second, uint64_t SecondSize,
                      llvm::function_ref<bool(const Monomial &)> IsFixed);

class IterationDistance {
public:
  /// \p Span iterations run together.
  IterationDistance(Facts &Analysis, Counter Counted, unsigned Span);

  bool mayMeetWithin(const MemoryUse &First, const MemoryUse &Second) const;
  /// Adds to \p Checks, which may be null, what a `false` depends on.
  bool mayMeetAcross(const MemoryUse &First, const MemoryUse &Second,
                     LaunchChecks *Checks) const;

  /// The bytes by which \p Base grows with the counter, if it is a multiple.
  std::optional<int64_t> scaleOf(const Polynomial &Base) const;
  /// By how much it grows in an iteration, if that is always the same.
  std::optional<Polynomial> stepOf(const Polynomial &Address) const;
  /// For two ranges that are \p Gap apart, and move by \p Step an iteration.
  bool collide(int64_t Gap, int64_t Step, int64_t FirstSize,
               int64_t SecondSize) const;

private:
  bool isFixed(AtomId Id) const;
  bool isFixed(const Monomial &Product) const;

  bool movesWhenWrapped(const Polynomial &Address, int64_t Size) const;

  const Symbols &Values;
  size_t Places;
  Counter Counted;
  AtomId CounterAtom;
  unsigned Span;
};

} // namespace ksplit::analysis

#endif

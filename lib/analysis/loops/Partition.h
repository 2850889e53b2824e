// Which statements of a loop's body run in order, while share() works that out.
// The sets only grow. Each stays closed under what the text allows: a statement
// takes along the switch, the macro or the loop of unknown length around it.
#ifndef KSPLIT_ANALYSIS_LOOPS_PARTITION_H
#define KSPLIT_ANALYSIS_LOOPS_PARTITION_H

#include "analysis/loops/Dependences.h"

namespace ksplit::analysis {

class Partition {
public:
  Partition(const TracedStage &Stage, const Node &Loop,
            const Dependences &Ties);

  /// \p Part no longer runs ahead. \p Why is kept if it is the first cause.
  void order(const Node &Part, const Diagnostic &Why);
  /// It runs in order too, and if it must, only then.
  void repeat(const Node &Part, const Diagnostic &Why);
  /// The fragment can be no part of a term that is worked out ahead.
  void pin(Fragment Part) { Grew |= Pinned.insert(Part).second; }
  /// Returns whether anything was added since the last call.
  bool takeGrowth() { return std::exchange(Grew, false); }

  /// The whole statement in which \p Part runs in order, or null.
  const Node *unitOf(const Node &Part) const;
  bool runsAhead(const Node &Part) const { return !orderedAround(Part); }
  bool runsInOrder(const Node &Part) const;
  /// The term around \p Part that its statement takes from ahead, or zero.
  unsigned takenTermOf(Fragment Part) const;
  bool runsInOrder(Fragment Part) const {
    return runsInOrder(*Part.Code) && takenTermOf(Part) == 0;
  }
  /// Of a statement that runs in order.
  const Diagnostic &causeOf(const Node &Part) const;

  std::map<const Node *, Diagnostic> Ordered;
  std::map<const Node *, Diagnostic> Repeated;
  std::map<const Node *, ConstantLoop> Mirrored;

private:
  const Node *orderedAround(const Node &Part) const;
  const Node &movableAround(const Node &Part) const;
  std::optional<ConstantLoop> mirrorOf(const Node &Inner) const;
  void mirrorLoopsAround(const Node &Part, const Diagnostic &Why);
  bool isWorthTaking(const Node &Code, unsigned Term) const;

  const TracedStage &Stage;
  const Node &Loop;
  const Node &Body;
  const Dependences &Ties;
  std::set<Fragment> Pinned;
  std::map<const Node *, Diagnostic> HeaderCauses;
  bool Grew = false;
};

/// True if \p Code leaves a product in a variable, which an addition that reads
/// it may fuse with.
bool storesProduct(const Node &Code);

} // namespace ksplit::analysis

#endif

// Which statements of a loop's body run in order, while share() works that out.
// The sets only grow. Each stays closed under what the text allows: a statement
// takes along the switch or the macro around it, and unless it can be listed, a
// long loop.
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
  /// The outermost long loops around statements that run in order, each with
  /// the one block whose passes a lane lists. Orders what does not fit that.
  std::map<const Node *, const Node *> settleLists();
  /// Whether anything was added since takeGrowth().
  bool hasGrown() const { return Grew; }
  bool takeGrowth() { return std::exchange(Grew, false); }

  /// The whole statement in which \p Part runs in order, or null.
  const Node *unitOf(const Node &Part) const;
  /// The outermost loop around \p Part whose terms are listed, or null.
  const Node *listedAround(const Node &Part) const;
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
  const Node &blockAround(llvm::ArrayRef<const Node *> Units) const;
  void orderMisfits(const Node &Entry, llvm::ArrayRef<const Node *> Units);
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

// Which of a kernel's heavy loops a team can share, and which are best.
#ifndef KSPLIT_SEARCH_PROPOSE_TEAMLOOPS_H
#define KSPLIT_SEARCH_PROPOSE_TEAMLOOPS_H

#include "search/Subject.h"

namespace ksplit::search {

using SharedLoops = std::vector<const program::SharedLoop *>;

class TeamLoops {
public:
  struct Loop {
    const model::Statement *Source = nullptr;
    /// The loop around it, as an index.
    std::optional<size_t> Outer;
    /// Of a thread's time.
    double Share = 0;
    bool IsGuessed = false;
    bool WritesCommon = false;
    /// The arguments can switch it off.
    bool IsOptional = false;
    /// At most one of these is set.
    std::optional<program::SharedLoop> Shared;
    std::optional<Diagnostic> Obstacle;
  };

  /// \p Base has the cuts and the common arrays.
  TeamLoops(const Subject &Kernel, plan::Variant Base);

  /// Outer ones first.
  llvm::ArrayRef<Loop> all() const { return Loops; }
  /// Those that save most with \p Lanes, if each is \p LeastGain times as fast.
  /// With \p OnlySure, every launch runs them, and the wrapper can work out
  /// their lengths.
  SharedLoops bestFor(unsigned Lanes, double LeastGain, bool OnlySure) const;
  plan::Variant variantOf(const SharedLoops &Shared, unsigned Lanes) const;
  /// The lengths of its short loops, and the usual numbers below the longest.
  std::set<unsigned> likelyLanes() const;
  /// Unset if lists spare no inner loop from running in order.
  std::optional<TeamLoops> withLists(unsigned Bytes) const;
  /// True if a loop of unknown length lies beside all of \p Shared. It may then
  /// be what takes the time.
  bool leavesOpenLoop(const SharedLoops &Shared) const;

private:
  void collect(const analysis::Node &Part, double Runs,
               std::optional<size_t> Outer, bool IsOptional);
  void tryAlone(Loop &Tried) const;
  bool isWithin(const Loop &Inner, const Loop &Outer) const;

  const Subject &Kernel;
  plan::Variant Base;
  analysis::PlaceSet Common;
  plan::StatementIds InArms;
  double WholeClocks;
  std::vector<Loop> Loops;
};

/// No cut, unless the kernel starts by filling shared memory. A stage in the
/// user's blocks must then do that.
plan::Variant baseOfTeams(const Subject &Kernel);

/// The declarations of the large arrays that a team could have in common.
plan::StatementIds findCommonArrays(const Subject &Kernel);

} // namespace ksplit::search

#endif

// Which of a kernel's heavy loops a team can share, and which are best.
#ifndef KSPLIT_SEARCH_PROPOSE_TEAMLOOPS_H
#define KSPLIT_SEARCH_PROPOSE_TEAMLOOPS_H

#include "search/Subject.h"

namespace ksplit::search {

class TeamLoops {
public:
  struct Loop {
    const model::Statement *Source = nullptr;
    /// The loop around it, as an index.
    std::optional<size_t> Outer;
    /// Of a thread's time.
    double Share = 0;
    bool IsGuessed = false;
    /// One of these is set.
    std::optional<program::SharedLoop> Shared;
    std::optional<Diagnostic> Obstacle;
  };

  explicit TeamLoops(const Subject &Kernel);

  /// Outer ones first.
  llvm::ArrayRef<Loop> all() const { return Loops; }
  /// Those that save most with \p Lanes, if each is \p LeastGain times as fast.
  /// With \p OnlyCounted, the wrapper can work out their lengths.
  std::vector<const program::SharedLoop *>
  bestFor(unsigned Lanes, double LeastGain, bool OnlyCounted) const;
  /// The numbers that divide its loops evenly.
  std::set<unsigned> likelyLanes() const;
  /// True if a loop of unknown length lies beside all of \p Shared. It may then
  /// be what takes the time.
  bool leavesOpenLoop(llvm::ArrayRef<const program::SharedLoop *> Shared) const;

private:
  void collect(const analysis::Node &Part, double Runs,
               std::optional<size_t> Outer);
  bool isWithin(const Loop &Inner, const Loop &Outer) const;

  const Subject &Kernel;
  double WholeClocks;
  std::vector<Loop> Loops;
};

plan::Variant teamOf(llvm::ArrayRef<const program::SharedLoop *> Loops,
                     unsigned Lanes);

} // namespace ksplit::search

#endif

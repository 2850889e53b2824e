// Predicts the time of a kernel on a small grid, with and without teams. There
// a launch takes as long as one warp does by itself, until the warps of a
// multiprocessor begin to wait for each other. Teams shorten the first, and
// multiply the warps.
#ifndef KSPLIT_SEARCH_COST_TEAMCOST_H
#define KSPLIT_SEARCH_COST_TEAMCOST_H

#include "search/Subject.h"

namespace ksplit::search {

/// Of a shared loop whose length only the launch knows.
constexpr unsigned AssumedIterations = 32;

/// For which one warp would run with the multiprocessor to itself.
double soloClocksOf(const analysis::Work &Cost);

/// Of each lane, for all of \p Loop's runs. It has \p Unseen iterations if
/// neither the source nor the arguments show them.
analysis::Work teamWorkOf(const program::SharedLoop &Loop, unsigned Lanes,
                          unsigned Unseen = AssumedIterations);
analysis::Work originalWorkOf(const program::SharedLoop &Loop,
                              unsigned Unseen = AssumedIterations);

/// Of a launch with \p Warps on a multiprocessor that holds \p Resident at
/// once.
double smallGridClocks(const Subject &Kernel, const analysis::Work &Cost,
                       double Warps, unsigned Resident);

class TeamForecast {
public:
  TeamForecast(const Subject &Kernel,
               llvm::ArrayRef<const program::SharedLoop *> Loops,
               const plan::Team &Planned, unsigned Unseen = AssumedIterations);

  /// With this many threads for each multiprocessor.
  double gainAt(double Threads) const;
  double savedClocks() const;
  /// The threads that a multiprocessor holds at once.
  unsigned residentThreads() const;
  /// The most threads for each at which it still gains \p LeastGain, or zero.
  unsigned mostThreads(double LeastGain) const;

private:
  const Subject &Kernel;
  unsigned Lanes;
  unsigned ResidentWarps;
  analysis::Work Original;
  analysis::Work OfLane;
};

} // namespace ksplit::search

#endif

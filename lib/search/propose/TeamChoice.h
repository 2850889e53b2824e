// Chooses a team's loops, lanes and largest grid by their predicted times. All
// counts of threads are for each multiprocessor.
#ifndef KSPLIT_SEARCH_PROPOSE_TEAMCHOICE_H
#define KSPLIT_SEARCH_PROPOSE_TEAMCHOICE_H

#include "search/propose/TeamLoops.h"

namespace ksplit::search {

/// More keep a multiprocessor busy as they are.
constexpr unsigned BusyThreads = 512;

/// The one that is sure to gain most on a grid of \p Threads, which is zero if
/// unknown. \p Plain has neither common arrays nor lists.
std::optional<plan::Variant>
findClearTeam(const Subject &Kernel, const TeamLoops &Plain, unsigned Threads);

std::vector<plan::Variant> findTeamsToTime(const Subject &Kernel,
                                           const TeamLoops &Plain,
                                           unsigned Threads);

/// The largest grid of a team that must run on one of \p Threads.
unsigned reachOf(const Subject &Kernel, const SharedLoops &Loops,
                 const plan::Team &Planned, unsigned Threads);

/// For each lane, of the shared memory that the kernel leaves.
unsigned listBytesOf(const Subject &Kernel);

} // namespace ksplit::search

#endif

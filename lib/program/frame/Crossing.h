// How the values that a stage needs get over its cut.
//
// A value is a place as one step of the history left it. The stage either
// replays that step, and then needs the step's own inputs, or restores the
// value from the frame, where it was saved just after the step. Replaying is
// recomputing, loading again, or running pure work for the first time. Each
// choice has a price, and the cheapest set of them is a minimum cut.
#ifndef KSPLIT_PROGRAM_FRAME_CROSSING_H
#define KSPLIT_PROGRAM_FRAME_CROSSING_H

#include "analysis/flow/Slice.h"
#include "program/frame/History.h"

namespace ksplit::program {

struct Carried {
  Field What;
  /// The step that wrote the value, and the one after which it is saved.
  size_t Writer = 0;
  size_t After = 0;
};

struct Crossing {
  std::set<size_t> Replayed;
  std::vector<Carried> Carries;
  /// Whether the stage replays the guards to find its own threads.
  bool ReplaysGuards = false;
};

/// What the code after the cut takes from before it.
struct Demand {
  analysis::Slice Rest;
  analysis::PlaceSet Approximated;
  /// A queue tells the stage, so it replays no guard.
  bool KnowsItsThreads = false;
};

/// Adds to \p Checks what loading again depends on.
llvm::Expected<Crossing> chooseCrossing(const analysis::Facts &Analysis,
                                        const analysis::Overlap &Aliases,
                                        const History &Past,
                                        const Demand &Needs,
                                        const Location &Cut,
                                        analysis::LaunchChecks &Checks);

/// The field for \p Place as step \p Writer left it, saved after step \p After,
/// or why there can be none.
llvm::Expected<Field> describeField(const analysis::Facts &Analysis,
                                    const History &Past, model::PlaceId Place,
                                    size_t Writer, size_t After,
                                    const Location &Cut);

} // namespace ksplit::program

#endif

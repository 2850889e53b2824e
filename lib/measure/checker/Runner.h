// Runs the versions of one launch, each from the same saved memory.
#ifndef KSPLIT_MEASURE_CHECKER_RUNNER_H
#define KSPLIT_MEASURE_CHECKER_RUNNER_H

#include "Record.h"
#include "Snapshot.h"
#include "Stopwatch.h"
#include <set>

namespace ksplit::checker {

class Runner {
public:
  Runner(const Request &Launch, const Allocations &Tracked, Reporter Report)
      : Launch(Launch), Report(Report),
        Memory(Tracked,
               {Launch.Pointers, Launch.Pointers + Launch.PointerCount}),
        Watch(Launch.Stream) {}

  /// Runs one version to its end, from memory as it is. A split that fails is
  /// reported, and gives nothing from then on. Throws if the original fails.
  std::optional<Launched> run(Run What, bool WithLaps = false);

  Record record(const char *Event, const Candidate &Of) const {
    return {Event, Of.Name, Launch.Token};
  }

  const Request &Launch;
  const Reporter Report;
  Snapshot Memory;
  /// Holds the times of the last run.
  Stopwatch Watch;

private:
  std::set<const Candidate *> Failed;
};

} // namespace ksplit::checker

#endif

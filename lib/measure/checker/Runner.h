// Runs the versions of one launch, each from the same saved memory.
#ifndef KSPLIT_MEASURE_CHECKER_RUNNER_H
#define KSPLIT_MEASURE_CHECKER_RUNNER_H

#include "Record.h"
#include "Snapshot.h"
#include "Stopwatch.h"
#include <chrono>
#include <set>

namespace ksplit::checker {

class Runner {
public:
  Runner(const Request &Launch, ProgramMemory Tracked,
         std::chrono::seconds Patience, Reporter Report)
      : Launch(Launch), Report(Report), Memory(std::move(Tracked), Launch),
        Watch(Launch.Stream), Patience(Patience) {}

  /// Runs one version to its end, from memory as it is. A split that fails is
  /// reported, and gives nothing from then on. Throws if the original fails.
  /// Ends the program if the version does not end.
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
  void limit(const Candidate *Split) const;

  std::chrono::seconds Patience;
  std::chrono::steady_clock::duration LongestOriginal{};
  std::set<const Candidate *> Failed;
};

} // namespace ksplit::checker

#endif

#include "Runner.h"
#include "Driver.h"
#include "Stall.h"
#include "Tracker.h"
#include <cstdlib>

namespace ksplit::checker {

void Runner::limit(const Candidate *Split) const {
  if (!Split)
    return endAfter(Patience,
                    stall("the original of '" + std::string(Launch.Kernel) +
                              "' did not end",
                          Patience, "it"),
                    Report);
  // A split that is merely slow must not count as a faulty one.
  constexpr int WorstSlowdown = 100;
  std::chrono::seconds Limit =
      Patience + std::chrono::duration_cast<std::chrono::seconds>(
                     WorstSlowdown * LongestOriginal);
  endAfter(Limit,
           record("fault", *Split)
               .add("reason", "it did not end within " +
                                  std::to_string(Limit.count()) + " s"),
           Report);
}

std::optional<Launched> Runner::run(Run What, bool WithLaps) {
  if (Failed.count(What.Split))
    return std::nullopt;
  if (What.Split)
    Report(record("split-began", *What.Split));
  limit(What.Split);
  auto Began = std::chrono::steady_clock::now();
  Watch.start(WithLaps);
  Launched Result = Launch.Launch(Launch.Closure, What);
  Watch.stop();
  CUresult Status = cuCtxSynchronize();
  watchdog().disarm();
  for (const Value &Range : takeStaged())
    Memory.restoreOnHost(Range);
  if (!What.Split)
    LongestOriginal =
        std::max(LongestOriginal, std::chrono::steady_clock::now() - Began);
  const char *Error = Status == CUDA_SUCCESS ? Result.Error : describe(Status);
  if (!What.Split && Error)
    throw std::runtime_error(std::string("the original failed: ") + Error);
  if (What.Split)
    Report(record("split-ended", *What.Split));
  if (!Error && Result.Batches != 0)
    return Result;

  Report(Error
             ? record("fault", *What.Split).add("reason", Error)
             : record("unchecked", *What.Split).add("reason", Result.Obstacle));
  // Every later CUDA call would fail, and the program would take the blame.
  if (Status != CUDA_SUCCESS)
    std::_Exit(EXIT_FAILURE);
  Failed.insert(What.Split);
  Memory.restoreAll();
  return std::nullopt;
}

} // namespace ksplit::checker

#include "Runner.h"
#include "Driver.h"
#include <cstdlib>

namespace ksplit::checker {

std::optional<Launched> Runner::run(Run What, bool WithLaps) {
  if (Failed.count(What.Split))
    return std::nullopt;
  if (What.Split)
    Report(record("split-began", *What.Split));
  Watch.start(WithLaps);
  Launched Result = Launch.Launch(Launch.Closure, What);
  Watch.stop();
  CUresult Status = cuCtxSynchronize();
  const char *Error = Status == CUDA_SUCCESS ? Result.Error : describe(Status);
  if (!What.Split && Error)
    throw std::runtime_error(std::string("the original failed: ") + Error);
  if (What.Split)
    Report(record("split-ended", *What.Split));
  if (!Error && Result.Batches != 0)
    return Result;

  Report(Error ? record("fault", *What.Split).add("reason", Error)
               : record("unchecked", *What.Split)
                     .add("reason", "there is no scratch memory"));
  // Every later CUDA call would fail, and the program would take the blame.
  if (Status != CUDA_SUCCESS)
    std::_Exit(EXIT_FAILURE);
  Failed.insert(What.Split);
  Memory.restoreAll();
  return std::nullopt;
}

} // namespace ksplit::checker

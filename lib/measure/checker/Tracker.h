// Watches the program's CUDA calls through CUPTI, to list its memory and to
// keep its other threads away from it during a check.
#ifndef KSPLIT_MEASURE_CHECKER_TRACKER_H
#define KSPLIT_MEASURE_CHECKER_TRACKER_H

#include "Interface.h"
#include "Inventory.h"
#include <chrono>

namespace ksplit::checker {

/// Returns why the calls cannot be watched, or nothing.
std::string startTracking();

/// While this is on, what this thread takes from cuMemAlloc is scratch, and not
/// the program's memory.
void setTakingScratch(bool IsOn);

/// The host memory that this thread has copied to __constant__ or __device__
/// variables within a check, since it last asked. Kokkos sends a large functor
/// in that way, through a pinned buffer that the stages never write.
std::vector<Value> takeStaged();

/// While this lives the GPU is idle, and other threads wait at their next CUDA
/// call. What this thread allocates meanwhile is not the program's memory.
class Standstill {
public:
  /// Throws if the program cannot be stopped now, or if the GPU is still busy
  /// after \p Patience.
  explicit Standstill(std::chrono::seconds Patience);
  ~Standstill();
  Standstill(const Standstill &) = delete;
  Standstill &operator=(const Standstill &) = delete;

  /// As Inventory::list.
  static ProgramMemory memory(CUfunction Checked);
};

} // namespace ksplit::checker

#endif

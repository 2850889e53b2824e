// Watches the program's CUDA calls through CUPTI, to list its memory and to
// keep its other threads away from it during a check.
#ifndef KSPLIT_MEASURE_CHECKER_TRACKER_H
#define KSPLIT_MEASURE_CHECKER_TRACKER_H

#include <cstdint>
#include <cuda.h>
#include <map>
#include <string>

namespace ksplit::checker {

struct Allocation {
  uint64_t Bytes = 0;
  bool OnHost = false;
  /// Null for memory that outlives its context.
  CUcontext Owner = nullptr;
};

/// By address. No two overlap.
using Allocations = std::map<uint64_t, Allocation>;

/// Returns why the calls cannot be watched, or nothing.
std::string startTracking();

/// While this lives the GPU is idle, and other threads wait at their next CUDA
/// call. What this thread allocates meanwhile is not the program's memory.
class Standstill {
public:
  /// Throws if the program cannot be stopped now.
  Standstill();
  ~Standstill();
  Standstill(const Standstill &) = delete;
  Standstill &operator=(const Standstill &) = delete;

  const Allocations &allocations() const { return Memory; }

private:
  Allocations Memory;
};

} // namespace ksplit::checker

#endif

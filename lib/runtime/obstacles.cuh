// Why a launch runs the original whatever its arguments are, and how that is
// told.
#ifndef KSPLIT2_RUNTIME_OBSTACLES_CUH
#define KSPLIT2_RUNTIME_OBSTACLES_CUH

#include "plan.cuh"

namespace ksplit2 {
namespace detail {

inline const char *smallGrid() { return "the grid is too small to gain"; }
inline const char *noDevice() { return "there is no device"; }
inline const char *capturedStream() { return "the stream is being captured"; }

/// Null if there is none.
inline const char *obstacle(Plan &plan, const Launch &launch, bool atAnySize) {
  if (settings().disabled)
    return "KSPLIT_DISABLE is set";
  if (plan.isEverWorthwhile() && !plan.loadStages(launch))
    return contextId() ? "the program has loaded the kernel without its stages"
                       : noDevice();
  // A small launch takes microseconds, so each call to CUDA would show.
  if (!atAnySize && plan.isEverWorthwhile() &&
      Device::fewestMultiprocessors() != 0 &&
      !plan.isWorthwhile(launch, Device::fewestMultiprocessors()))
    return smallGrid();
  // A mere copy of the kernel needs no call that fails where the original's
  // launch would not.
  if (plan.terms.originalCanRun && !plan.terms.isUncut &&
      cudaPeekAtLastError() != cudaSuccess)
    return "an error is pending";
  Device *device = Device::current();
  if (!device)
    return noDevice();
  if (!atAnySize && !plan.isWorthwhile(launch, device->multiprocessors()))
    return plan.isEverWorthwhile() ? smallGrid()
                                   : "the split is predicted to be slower";
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  if (!succeeded(cudaStreamIsCapturing(launch.stream, &capture)))
    return "the stream cannot be used";
  // Programs look for their kernel among a graph's nodes.
  if (capture != cudaStreamCaptureStatusNone && plan.terms.originalCanRun)
    return capturedStream();
  return plan.obstacle(launch, *device);
}

/// Leaves a CUDA error pending, and spoils a graph that would lack the kernel.
inline void failLaunch(const Plan &plan, const Launch &launch,
                       const char *obstacle) {
  fprintf(stderr, "ksplit: %s: cannot run, as %s\n", plan.name, obstacle);
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  if (cudaStreamIsCapturing(launch.stream, &capture) != cudaSuccess)
    return;
  void *nothing = nullptr;
  (void)(capture != cudaStreamCaptureStatusNone
             ? cudaStreamSynchronize(launch.stream)
             : cudaMalloc(&nothing, size_t(1) << 62));
}

inline void log(const Plan &plan, const char *obstacle, uint64_t batches) {
  if (!settings().log)
    return;
  auto count = static_cast<unsigned long long>(batches);
  if (obstacle)
    fprintf(stderr, "ksplit: %s: original, as %s\n", plan.name, obstacle);
  else if (plan.terms.hasVariants && batches == 1)
    fprintf(stderr, "ksplit: %s: split, by dispatch\n", plan.name);
  else if (plan.terms.hasVariants)
    fprintf(stderr, "ksplit: %s: split, by dispatch in %llu batches\n",
            plan.name, count);
  else
    fprintf(stderr, "ksplit: %s: split, %d stage%s in %llu batch%s\n",
            plan.name, plan.size(), plan.size() == 1 ? "" : "s", count,
            batches == 1 ? "" : "es");
}

} // namespace detail
} // namespace ksplit2

#endif

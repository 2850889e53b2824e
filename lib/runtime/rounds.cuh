// How often a wrapper launches the stages of a loop.
#ifndef KSPLIT2_RUNTIME_ROUNDS_CUH
#define KSPLIT2_RUNTIME_ROUNDS_CUH

#include "launcher.cuh"

namespace ksplit2 {

template <class Round> void repeat(int64_t rounds, Round round) {
  for (; rounds > 0 && !detail::Recording::hasOverflowed(); --rounds)
    round();
}

/// The rounds that finish `iterations` when each stage runs `slice` of them.
/// The stage that enters the loop has run some already.
inline int64_t slices(double iterations, unsigned slice) {
  constexpr double kMost = 1e18;
  double rounds = iterations / slice;
  return int64_t(rounds < kMost ? rounds : kMost) + 1;
}

/// Waits for each round, and stops once no thread has suspended in it.
template <class Round> void repeatUntilDone(const Launcher &grid, Round round) {
  const Launch &launch = grid.whole;
  const Batch &batch = grid.batch;
  for (unsigned waiting = 1; waiting != 0;) {
    if (cudaMemsetAsync(batch.waiting, 0, sizeof waiting, launch.stream) !=
        cudaSuccess)
      return;
    round();
    if (cudaMemcpyAsync(&waiting, batch.waiting, sizeof waiting,
                        cudaMemcpyDeviceToHost, launch.stream) != cudaSuccess ||
        cudaStreamSynchronize(launch.stream) != cudaSuccess)
      return;
  }
}

} // namespace ksplit2

#endif

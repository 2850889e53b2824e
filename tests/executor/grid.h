// Runs a kernel: block after block, with the threads of a block as fibers.
#ifndef KSPLIT_EXECUTOR_GRID_H
#define KSPLIT_EXECUTOR_GRID_H

#include "api.h"
#include "vectors.h"
#include <cstdint>

extern uint3 threadIdx;
extern uint3 blockIdx;
extern dim3 blockDim;
extern dim3 gridDim;
constexpr int warpSize = 32;

namespace executor {

struct Configuration {
  dim3 grid;
  dim3 block;
  size_t sharedBytes;
};

/// Calls `body(context)` in each thread, or leaves an error pending.
void runGrid(const Configuration &configuration, void (*body)(void *),
             void *context);

/// `launcher(call, configuration...)(arguments...)` stands for a launch.
/// `call` names the kernel, so that overloads, defaults and deduction work.
template <class Call>
auto launcher(Call call, dim3 grid, dim3 block, size_t sharedBytes = 0,
              cudaStream_t = nullptr) {
  return [=](auto... arguments) {
    auto thread = [&] { call(arguments...); };
    runGrid(
        {grid, block, sharedBytes},
        [](void *context) { (*static_cast<decltype(thread) *>(context))(); },
        &thread);
  };
}

void *dynamicShared();
unsigned lane();

struct BlockVote {
  int threads;
  int agreeing;
};

/// Waits for the threads of the block that have not exited.
BlockVote meetBlock(bool predicate);

struct WarpValues {
  unsigned present;
  uint64_t values[warpSize];
};

/// Waits for the lanes in `mask` that have not exited.
WarpValues meetWarp(unsigned mask, uint64_t value);

} // namespace executor

#endif

// A kernel, its split and a wrapper, in the shape that ksplit generates.
#ifndef KSPLIT_TESTS_UNIT_RUNTIME_CHAIN_H
#define KSPLIT_TESTS_UNIT_RUNTIME_CHAIN_H

#include <gmock/gmock.h>

#include "cuda_runtime.h"
#include "machine.h"
#include "runtime/ksplit.cuh"

struct Frame {
  ksplit::Field<uint64_t> index;
};

inline uint64_t indexIn(dim3 grid, uint3 block) {
  auto flatten = [](dim3 size, uint3 at) {
    return at.x + size.x * (at.y + uint64_t{size.y} * at.z);
  };
  return flatten(grid, block) * ksplit::volume(blockDim) +
         flatten(blockDim, threadIdx);
}

inline __global__ void visit(int *visits) {
  ++visits[indexIn(gridDim, blockIdx)];
}

inline __global__ void visitFirst(ksplit::Batch batch, Frame *frames) {
  uint3 block = batch.originalBlock();
  batch.frameIn(frames, block)
      .index.save(batch.lane(), indexIn(batch.wholeGrid, block));
}

inline __global__ void visitSecond(int *visits, ksplit::Batch batch,
                                   Frame *frames) {
  ++visits[batch.frameIn(frames, batch.originalBlock())
               .index.load(batch.lane())];
}

struct Chain {
  explicit Chain(ksplit::Terms terms = {})
      : plan("visit", visit, {visitFirst, visitSecond}, terms.inOneLaunch()) {}

  /// Returns the number of batches, or zero if the original ran.
  int run(const ksplit::Launch &launch, bool holds = true) {
    visits.assign(ksplit::volume(launch.grid) * ksplit::volume(launch.block),
                  0);
    int batches = 0;
    bool ranOriginal = false;
    ksplit::runChain<Frame>(
        plan, launch,
        [&] {
          return holds ? ksplit::Arguments::Fit : ksplit::Arguments::MayOverlap;
        },
        [&] {
          ranOriginal = true;
          executor::launcher(visit, launch.grid, launch.block,
                             launch.sharedBytes)(visits.data());
        },
        [&](const ksplit::Batch &batch, Frame *frames) {
          ++batches;
          ksplit::Launch each{batch.grid, launch.block, 0, launch.stream};
          ksplit::enqueue(visitFirst, each)(batch, frames);
          ksplit::enqueue(visitSecond, each)(visits.data(), batch, frames);
        });
    return ranOriginal ? 0 : batches;
  }

  bool visitedEachOnce() const {
    return visits == std::vector<int>(visits.size(), 1);
  }

  ksplit::Plan plan;
  std::vector<int> visits;
};

class RuntimeTest : public testing::Test {
protected:
  RuntimeTest() {
    machine = {};
    cudaDeviceReset();
  }

  /// The runtime keeps its settings for good, so a test that needs
  /// new ones runs `body` in a new process. Checks what that prints.
  template <class Body> static void inNewProcess(Body body, const char *log) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT((body(), std::exit(HasFailure())), testing::ExitedWithCode(0),
                testing::Eq(log));
  }

  executor::Machine &machine = executor::machine();
  Chain chain;
};

#endif

// A kernel, its split and a wrapper, in the shape that ksplit generates.
#ifndef KSPLIT_TESTS_UNIT_RUNTIME_CHAIN_H
#define KSPLIT_TESTS_UNIT_RUNTIME_CHAIN_H

#include <gmock/gmock.h>

#include "cuda_runtime.h"
#include "machine.h"
#include "runtime/ksplit.cuh"

struct Frame : ksplit2::WarpFrame<8> {
  ksplit2::Field<uint64_t> index;
};

inline uint64_t indexIn(dim3 grid, uint3 block) {
  auto flatten = [](dim3 size, uint3 at) {
    return at.x + size.x * (at.y + uint64_t{size.y} * at.z);
  };
  return flatten(grid, block) * ksplit2::volume(blockDim) +
         flatten(blockDim, threadIdx);
}

inline bool ranOriginal = false;

inline __global__ void visit(int *visits) {
  ranOriginal = true;
  ++visits[indexIn(gridDim, blockIdx)];
}

inline __global__ void visitFirst(ksplit2::Batch batch, Frame *frames) {
  uint3 block = batch.originalBlock();
  batch.frameIn(frames, block)
      .index.save(batch.lane(), indexIn(batch.wholeGrid, block));
}

inline __global__ void visitSecond(int *visits, ksplit2::Batch batch,
                                   Frame *frames) {
  ++visits[batch.frameIn(frames, batch.originalBlock())
               .index.load(batch.lane())];
}

struct Chain {
  explicit Chain(const ksplit2::Terms &terms = {})
      : plan("visit", visit, {visitFirst, visitSecond}, terms) {}

  /// Returns the number of batches, or zero if the original ran.
  int run(const ksplit2::Launch &launch, bool holds = true) {
    visits.assign(ksplit2::volume(launch.grid) * ksplit2::volume(launch.block),
                  0);
    int batches = 0;
    ranOriginal = false;
    int *counts = visits.data();
    ksplit2::Run run(plan, launch);
    run.requireNonZero(holds);
    run.limitBatches(batchBlocks);
    run.stages([&](ksplit2::Grid<Frame> &grid) {
      ++batches;
      grid.withoutShared().launch(visitFirst);
      grid.withoutShared().launch(visitSecond, counts);
    });
    run.orElse(visit, counts);
    return ranOriginal ? 0 : batches;
  }

  bool visitedEachOnce() const {
    return visits == std::vector<int>(visits.size(), 1);
  }

  ksplit2::Plan plan;
  std::vector<int> visits;
  uint64_t batchBlocks = UINT64_MAX;
};

inline __global__ void idle() {}

/// Whether a wrapper whose stages need no scratch runs them.
inline bool runsStages(ksplit2::Plan &plan, const ksplit2::Launch &launch) {
  bool ran = false;
  ksplit2::Run run(plan, launch);
  run.stages([&](ksplit2::Grid<> &) { ran = true; });
  run.orElse(idle);
  return ran;
}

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

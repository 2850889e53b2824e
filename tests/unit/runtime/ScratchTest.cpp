// Where frames live, and the batches that keep them under the cap.
#include "Chain.h"

namespace {
using ksplit2::launch;
using Scratch = RuntimeTest;

TEST_F(Scratch, PassesFromLaunchToLaunchOnOneStream) {
  executor::Stream stream;
  machine.isBusy = true;
  for (int round = 0; round < 3; ++round)
    ASSERT_EQ(chain.run(launch(3, 33, 0, &stream)), 1);
  ASSERT_EQ(machine.scratch.size(), 1U);
  EXPECT_EQ(machine.scratch[0].bytes, sizeof(Frame) * 8);
  EXPECT_THAT(machine.recordedOn,
              testing::ElementsAre(&stream, &stream, &stream));
  EXPECT_EQ(machine.synchronizations, 0);
}

TEST_F(Scratch, GoesToAnotherStreamOnlyWhenItsWorkIsDone) {
  std::array<executor::Stream, 3> streams;
  machine.isBusy = true;
  chain.run(launch(1, 32, 0, streams.data()));
  chain.run(launch(1, 32, 0, &streams[1]));
  EXPECT_EQ(machine.scratch.size(), 2U);
  machine.isBusy = false;
  EXPECT_EQ(chain.run(launch(1, 32, 0, &streams[2])), 1);
  EXPECT_EQ(machine.scratch.size(), 2U);
}

TEST_F(Scratch, BelongsToOneDeviceUntilItIsReset) {
  for (int device : {0, 1, 0, 1}) {
    cudaSetDevice(device);
    ASSERT_EQ(chain.run(launch(1, 32)), 1);
  }
  ASSERT_EQ(machine.scratch.size(), 2U);
  EXPECT_EQ(machine.scratch[1].device, 1);
  cudaDeviceReset();
  ASSERT_EQ(chain.run(launch(1, 32)), 1);
  EXPECT_EQ(machine.scratch.size(), 3U);
}

TEST_F(Scratch, OfAllStreamsIsAtMostFourCaps) {
  inNewProcess(
      [&] {
        setenv("KSPLIT_SCRATCH_MB", "0.001", 1);
        machine.isBusy = true;
        std::array<executor::Stream, 5> streams;
        for (executor::Stream &each : streams)
          EXPECT_EQ(chain.run(launch(4, 32, 0, &each)),
                    &each == &streams.back() ? 0 : 1);
        EXPECT_TRUE(chain.visitedEachOnce());
      },
      "");
}

TEST_F(Scratch, WithoutAnyTheOriginalRunsAndNoErrorIsLeft) {
  machine.outOfMemory = true;
  EXPECT_EQ(chain.run(launch(2, 32)), 0);
  EXPECT_TRUE(chain.visitedEachOnce());
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST_F(Scratch, TakesASixteenthOfTheFreeMemoryAtMost) {
  machine.freeBytes = sizeof(Frame) * 10 * 16;
  for (int round = 0; round < 3; ++round) {
    EXPECT_EQ(chain.run(launch(100, 32)), 10);
    EXPECT_TRUE(chain.visitedEachOnce());
  }
  ASSERT_EQ(machine.scratch.size(), 1U);
  EXPECT_EQ(machine.scratch[0].bytes, machine.freeBytes / 16);
}

TEST_F(Scratch, IsNotTakenForBatchesThatAreTooSmallToGain) {
  machine.freeBytes = sizeof(Frame) * 10 * 16;
  EXPECT_EQ(Chain(ksplit2::Terms().fromThreads(100)).run(launch(100, 32)), 0);
  EXPECT_TRUE(machine.scratch.empty());
}

TEST_F(Scratch, LeavesAnotherThreadsCaptureAlone) {
  inNewProcess(
      [&] {
        machine.capturingElsewhere = true;
        EXPECT_EQ(chain.run(launch(2, 32)), 1);
        EXPECT_EQ(machine.scratch.size(), 1U);
        EXPECT_FALSE(machine.captureInvalidated);
        EXPECT_EQ(machine.captureMode, cudaStreamCaptureModeGlobal);
      },
      "");
}

TEST_F(Scratch, IsCapped) {
  inNewProcess(
      [&] {
        setenv("KSPLIT_SCRATCH_MB", "0.002", 1);
        EXPECT_GT(chain.run(launch({5, 3, 2}, {7, 5})), 1);
        EXPECT_TRUE(chain.visitedEachOnce());
        EXPECT_LE(machine.scratch.at(0).bytes, 0.002 * 1048576);
        // Not even one block fits.
        EXPECT_EQ(chain.run(launch(1, 1024)), 0);
        EXPECT_TRUE(chain.visitedEachOnce());
      },
      "");
}

std::vector<ksplit2::Batch> batchesOf(dim3 grid, uint64_t blocks) {
  std::vector<ksplit2::Batch> batches;
  ksplit2::detail::forEachBatch(
      grid, ksplit2::detail::batchShape(grid, blocks),
      [&](const ksplit2::Batch &batch) { batches.push_back(batch); });
  return batches;
}

TEST(Batches, CoverTheGridOnce) {
  for (dim3 grid : {dim3(1), dim3(17), dim3(1, 9), dim3(5, 3, 4)})
    for (uint64_t cap = 1; cap <= ksplit2::volume(grid) + 1; ++cap) {
      std::vector<ksplit2::Batch> batches = batchesOf(grid, cap);
      uint64_t blocks = 0;
      for (const ksplit2::Batch &batch : batches) {
        EXPECT_LE(ksplit2::volume(batch.grid), cap);
        blocks += ksplit2::volume(batch.grid);
      }
      ASSERT_EQ(blocks, ksplit2::volume(grid));
      for (unsigned at = 0; at < blocks; ++at) {
        uint3 block{at % grid.x, at / grid.x % grid.y, at / grid.x / grid.y};
        auto holds = [&](const auto &batch) { return batch.holds(block); };
        EXPECT_EQ(std::ranges::count_if(batches, holds), 1);
      }
    }
}

TEST(Batches, AreEvenAndReachTheEndOfTheLargestGrid) {
  EXPECT_EQ(batchesOf(101, 100).back().grid.x, 50U);
  ksplit2::Batch last = batchesOf(INT32_MAX, 1000000000).back();
  EXPECT_EQ(last.first.x + last.grid.x, unsigned{INT32_MAX});
}

} // namespace

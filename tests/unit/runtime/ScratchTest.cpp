// Where frames live, and the batches that keep them under the cap.
#include "Chain.h"

namespace {
using ksplit::launch;
using Scratch = RuntimeTest;

TEST_F(Scratch, IsOrderedOnTheUsersStream) {
  executor::Stream stream;
  chain.run(launch(3, 33, 0, &stream));
  ASSERT_EQ(machine.scratch.size(), 1U);
  EXPECT_EQ(machine.scratch[0].bytes, sizeof(Frame) * 3 * 2);
  EXPECT_EQ(machine.scratch[0].allocatedOn, &stream);
  EXPECT_EQ(machine.scratch[0].freedOn, &stream);
}

TEST_F(Scratch, EachDeviceHasOnePoolThatKeepsItsMemory) {
  for (int device : {0, 1, 0, 1}) {
    cudaSetDevice(device);
    ASSERT_EQ(chain.run(launch(1, 32)), 1);
    EXPECT_EQ(machine.scratch.back().pool.device, device);
    EXPECT_EQ(machine.scratch.back().pool.releaseThreshold, UINT64_MAX);
  }
  EXPECT_LE(machine.poolsCreated, 2);
}

TEST_F(Scratch, WithoutAnyTheOriginalRunsAndNoErrorIsLeft) {
  machine.outOfMemory = true;
  EXPECT_EQ(chain.run(launch(2, 32)), 0);
  EXPECT_TRUE(chain.visitedEachOnce());
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST_F(Scratch, LeavesAnotherThreadsCaptureAlone) {
  inNewProcess(
      [&] {
        machine.capturingElsewhere = true;
        EXPECT_EQ(chain.run(launch(2, 32)), 1);
        EXPECT_EQ(machine.poolsCreated, 1);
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

std::vector<ksplit::Batch> batchesOf(dim3 grid, uint64_t blocks) {
  std::vector<ksplit::Batch> batches;
  ksplit::detail::forEachBatch(
      grid, ksplit::detail::batchShape(grid, blocks),
      [&](const ksplit::Batch &batch) { batches.push_back(batch); });
  return batches;
}

TEST(Batches, CoverTheGridOnce) {
  for (dim3 grid : {dim3(1), dim3(17), dim3(1, 9), dim3(5, 3, 4)})
    for (uint64_t cap = 1; cap <= ksplit::volume(grid) + 1; ++cap) {
      std::vector<ksplit::Batch> batches = batchesOf(grid, cap);
      uint64_t blocks = 0;
      for (const ksplit::Batch &batch : batches) {
        EXPECT_LE(ksplit::volume(batch.grid), cap);
        blocks += ksplit::volume(batch.grid);
      }
      ASSERT_EQ(blocks, ksplit::volume(grid));
      for (unsigned at = 0; at < blocks; ++at) {
        uint3 block{at % grid.x, at / grid.x % grid.y, at / grid.x / grid.y};
        auto holds = [&](const auto &batch) { return batch.holds(block); };
        EXPECT_EQ(std::ranges::count_if(batches, holds), 1);
      }
    }
}

TEST(Batches, AreEvenAndReachTheEndOfTheLargestGrid) {
  EXPECT_EQ(batchesOf(101, 100).back().grid.x, 50U);
  ksplit::Batch last = batchesOf(INT32_MAX, 1000000000).back();
  EXPECT_EQ(last.first.x + last.grid.x, unsigned{INT32_MAX});
}

} // namespace

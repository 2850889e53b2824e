// The differential tests are only as good as the executor.
#include "Chain.h"
#include <span>

namespace {
using executor::launcher;
using testing::ElementsAre;

TEST(Executor, BarriersCountTheThreadsThatAreLeft) {
  std::vector<int> seen(4);
  auto kernel = [&] {
    __shared__ int tile[4];
    if (threadIdx.x == 3)
      return;
    tile[threadIdx.x] = 10 * int(threadIdx.x);
    int left = __syncthreads_count(1);
    seen[threadIdx.x] = tile[2 - threadIdx.x] + left;
  };
  launcher(kernel, 1, 4)();
  EXPECT_THAT(seen, ElementsAre(23, 13, 3, 0));
}

TEST(Executor, WarpCallsStayWithinTheirWarp) {
  std::vector<unsigned> shuffled(64), ballots(64);
  auto kernel = [&] {
    shuffled[threadIdx.x] = __shfl_down_sync(~0U, threadIdx.x, 1);
    ballots[threadIdx.x] = __ballot_sync(~0U, threadIdx.x % 33 == 0);
  };
  launcher(kernel, 1, 64)();
  EXPECT_THAT(std::span(shuffled).subspan(30, 3), ElementsAre(31, 31, 33));
  EXPECT_THAT(std::span(ballots).subspan(31, 2), ElementsAre(1, 2));
}

TEST(Executor, ReportsADeadlock) {
  auto kernel = [] { threadIdx.x ? __syncthreads() : __syncwarp(); };
  EXPECT_DEATH(launcher(kernel, 1, 2)(), "wait for each other");
}

TEST(Executor, MemoryIsPoisonedAndGuarded) {
  int *memory = nullptr;
  cudaMalloc(&memory, sizeof(int));
  EXPECT_EQ(memory[0], -1);
  EXPECT_DEATH((memory[1] = 0, cudaFree(memory)), "outside an allocation");
  cudaFree(memory);
}

} // namespace

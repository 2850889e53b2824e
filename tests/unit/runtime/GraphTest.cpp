// A wrapper's stages reach the stream as one operation.
#include "Chain.h"

namespace {
using ksplit2::launch;
using Graph = RuntimeTest;

TEST_F(Graph, AllBatchesAreOneOperation) {
  chain.batchBlocks = 2;
  EXPECT_EQ(chain.run(launch(6, 32)), 3);
  EXPECT_TRUE(chain.visitedEachOnce());
  EXPECT_EQ(machine.operations, 1);
}

TEST_F(Graph, IsBuiltOnceAndTakesNewArguments) {
  for (unsigned blocks : {9, 9, 2, 300, 7}) {
    EXPECT_EQ(chain.run(launch(blocks, 32)), 1);
    EXPECT_TRUE(chain.visitedEachOnce());
  }
  EXPECT_EQ(machine.graphsBuilt, 1);
}

TEST_F(Graph, EachStreamHasItsOwnUpToALimit) {
  std::vector<executor::Stream> streams(300);
  for (executor::Stream &each : streams)
    ASSERT_EQ(chain.run(launch(1, 32, 0, &each)), 1);
  EXPECT_EQ(machine.graphsBuilt, 300);
  EXPECT_EQ(machine.graphsAlive, 256);
}

TEST_F(Graph, IsBuiltAgainAfterAReset) {
  chain.run(launch(1, 32));
  cudaDeviceReset();
  EXPECT_EQ(chain.run(launch(1, 32)), 1);
  EXPECT_EQ(machine.graphsBuilt, 2);
}

TEST_F(Graph, WithoutOneTheOriginalRunsAndNoErrorIsLeft) {
  executor::Stream foreign{false, true};
  EXPECT_EQ(chain.run(launch(2, 32, 0, &foreign)), 0);
  machine.hasGraphs = false;
  EXPECT_EQ(chain.run(launch(2, 32)), 0);
  EXPECT_TRUE(chain.visitedEachOnce());
  // The original, twice.
  EXPECT_EQ(machine.operations, 2);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST_F(Graph, AKernelThatCannotRunGetsItsStagesOneByOne) {
  machine.hasGraphs = false;
  Chain needed(ksplit2::Terms().withNoFallback());
  EXPECT_NE(needed.run(launch(2, 32)), 0);
  EXPECT_TRUE(needed.visitedEachOnce());
  EXPECT_EQ(machine.operations, 2);
}

TEST_F(Graph, TooManyRoundsRunTheOriginal) {
  int visits = 0;
  int *counts = &visits;
  ksplit2::Run run(chain.plan, launch(1, 1));
  run.stages([&](ksplit2::Grid<> &grid) {
    ksplit2::repeat(INT64_MAX, [&] { grid.launch(visit, counts); });
  });
  run.orElse(visit, counts);
  EXPECT_EQ(visits, 1);
}

} // namespace

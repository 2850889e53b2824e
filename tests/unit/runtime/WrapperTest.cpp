// When the wrapper runs the stages, and when the original.
#include "Chain.h"

namespace {
using ksplit2::launch;
using Wrapper = RuntimeTest;

cudaFuncAttributes &attributesOf(ksplit2::Kernel kernel) {
  return executor::machine().attributes[kernel.address];
}

TEST_F(Wrapper, RunsTheStagesWithoutSynchronizing) {
  EXPECT_EQ(chain.run(launch(3, 40)), 1);
  EXPECT_TRUE(chain.visitedEachOnce());
  EXPECT_EQ(machine.synchronizations, 0);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST_F(Wrapper, SmallGridsRunTheOriginal) {
  Chain choosy(ksplit2::Terms().fromThreads(64));
  unsigned enough = 2 * machine.multiprocessors;
  EXPECT_EQ(choosy.run(launch(enough - 1, 32)), 0);
  EXPECT_TRUE(choosy.visitedEachOnce());
  EXPECT_EQ(choosy.run(launch(enough, 32)), 1);
}

TEST_F(Wrapper, AFailedCheckRunsTheOriginal) {
  EXPECT_EQ(chain.run(launch(2, 32), false), 0);
  EXPECT_TRUE(chain.visitedEachOnce());
}

TEST_F(Wrapper, KeepsAPendingError) {
  machine.pendingError = cudaErrorInvalidValue;
  machine.outOfMemory = true;
  EXPECT_EQ(chain.run(launch(2, 32)), 0);
  EXPECT_TRUE(chain.visitedEachOnce());
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidValue);
}

TEST_F(Wrapper, AMereCopyRunsAndKeepsAPendingError) {
  ksplit2::Plan plan("k", visit, {visit}, ksplit2::Terms().uncut());
  machine.pendingError = cudaErrorInvalidValue;
  EXPECT_TRUE(runsStages(plan, launch(2, 32)));
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidValue);
}

TEST_F(Wrapper, ABadConfigurationGivesTheOriginalsError) {
  for (ksplit2::Launch bad :
       {launch(0, 32), launch(1, 0), launch(1, 1025), launch(1, {32, 33}),
        launch(1, {1, 1, 65}), launch({1, 65536}, 1), launch({1, 1, 65536}, 1),
        launch(1, 32, 1 << 20)}) {
    EXPECT_EQ(chain.run(bad), 0);
    EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidConfiguration);
  }
}

TEST_F(Wrapper, StagesThatCannotLaunchLeaveItToTheOriginal) {
  attributesOf(visitSecond).maxThreadsPerBlock = 64;
  EXPECT_EQ(chain.run(launch(1, 64)), 1);
  EXPECT_EQ(chain.run(launch(1, 65)), 0);
  EXPECT_EQ(Chain(ksplit2::Terms().onlyFor(90)).run(launch(1, 32)), 1);
  EXPECT_EQ(Chain(ksplit2::Terms().onlyFor(80)).run(launch(1, 32)), 0);
  machine.kernelsWithoutCode = {ksplit2::Kernel(visitFirst).address};
  EXPECT_EQ(Chain().run(launch(1, 32)), 0);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST_F(Wrapper, AttributesReachTheStagesAlsoAfterAReset) {
  ASSERT_EQ(chain.run(launch(1, 32)), 1);
  for (int round = 0; round < 2; ++round) {
    cudaFuncSetAttribute(visit, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         100000);
    cudaFuncSetAttribute(visit, cudaFuncAttributePreferredSharedMemoryCarveout,
                         50);
    EXPECT_EQ(chain.run(launch(1, 32, 100000)), 1);
    EXPECT_EQ(attributesOf(visitSecond).maxDynamicSharedSizeBytes, 100000);
    EXPECT_EQ(attributesOf(visitFirst).preferredShmemCarveout, 50);
    cudaDeviceReset();
  }
}

TEST_F(Wrapper, NeedsADevice) {
  machine.devices = 0;
  EXPECT_EQ(chain.run(launch(1, 32)), 0);
}

TEST_F(Wrapper, ACapturedGraphHoldsTheKernelUnlessThatCannotRun) {
  executor::Stream captured{true};
  EXPECT_EQ(chain.run(launch(2, 32, 0, &captured)), 0);
  auto splits = [&](const ksplit2::Terms &terms) {
    ksplit2::Plan plan("k", visit, {visit}, terms);
    return runsStages(plan, launch(2, 32, 0, &captured));
  };
  EXPECT_FALSE(splits({}));
  EXPECT_FALSE(splits(ksplit2::Terms().uncut()));
  EXPECT_TRUE(splits(ksplit2::Terms().withNoFallback()));
  EXPECT_TRUE(machine.scratch.empty());
}

TEST_F(Wrapper, TheCopyIsCapturedOnlyWhereTheKernelCannotLaunch) {
  executor::Stream captured{true};
  attributesOf(visit).maxThreadsPerBlock = 256;
  Chain capped(ksplit2::Terms().fallingBackOn(visitFirst));
  EXPECT_TRUE(capped.plan.fallsBackOnCopy(launch(1, 256)));
  EXPECT_FALSE(capped.plan.fallsBackOnCopy(launch(1, 256, 0, &captured)));
  EXPECT_TRUE(capped.plan.fallsBackOnCopy(launch(1, 257, 0, &captured)));
  Chain foreign(ksplit2::Terms().onlyFor(80).fallingBackOn(visitFirst));
  EXPECT_FALSE(foreign.plan.fallsBackOnCopy(launch(1, 256)));
}

TEST_F(Wrapper, NeverMakesTheDriverWaitToReserveMoreStack) {
  attributesOf(visitSecond).localSizeBytes = machine.stackBytes + 8;
  EXPECT_EQ(Chain().run(launch(1, 32)), 0);
  // Now the original's launch would wait too.
  attributesOf(visit).localSizeBytes = machine.stackBytes + 4;
  EXPECT_EQ(Chain().run(launch(1, 32)), 1);
  machine.stackBytes += 8;
  EXPECT_EQ(Chain().run(launch(1, 32)), 1);
}

TEST_F(Wrapper, LoadsTheStagesWithTheKernelOrNotAtAll) {
  Chain lazy(ksplit2::Terms().fromThreads(64));
  const ksplit2::Companions stages(visit, lazy.plan.takeCompanions());
  auto areLoaded = [&] {
    return machine.loaded.contains(ksplit2::Kernel(visitSecond).address);
  };
  EXPECT_EQ(lazy.run(launch(1, 32)), 0);
  EXPECT_TRUE(areLoaded());

  cudaDeviceReset();
  cudaFuncAttributes found;
  cudaFuncGetAttributes(&found, visit);
  EXPECT_TRUE(areLoaded());
  EXPECT_EQ(lazy.run(launch(100, 32)), 1);

  cudaDeviceReset();
  cudaFuncGetAttributes(&found, ksplit2::Kernel(visit).address);
  EXPECT_EQ(lazy.run(launch(100, 32)), 0);
  EXPECT_FALSE(areLoaded());
}

TEST_F(Wrapper, AVariantHasItsOwnThresholdAndRequirements) {
  ksplit2::Plan plan("k", idle, {idle});
  auto variantFor = [&](unsigned blocks, int stride) {
    int taken = 0;
    ksplit2::Run run(plan, launch(blocks, 32));
    if (run.hasThreads(64)) {
      run.requireNonZero(stride);
      run.stages([&](ksplit2::Grid<> &) { taken = 1; });
    } else {
      run.stages([&](ksplit2::Grid<> &) { taken = 2; });
    }
    run.orElse(idle);
    return taken;
  };
  unsigned enough = 2 * machine.multiprocessors;
  EXPECT_EQ(variantFor(enough, 1), 1);
  EXPECT_EQ(variantFor(enough, 0), 0);
  EXPECT_EQ(variantFor(enough - 1, 0), 2);
}

__global__ void announced() {}
__global__ void announcedStage() {}

/// Never called.
[[gnu::used]] void announcedWrapper(const ksplit2::Launch &shape) {
  runsStages(KSPLIT2_PLAN(announced, {announcedStage}), shape);
}

TEST_F(Wrapper, ItsStagesAreKnownBeforeItsFirstCall) {
  cudaFuncAttributes found;
  cudaFuncGetAttributes(&found, announced);
  EXPECT_TRUE(machine.loaded.contains(ksplit2::Kernel(announcedStage).address));
}

TEST_F(Wrapper, StreamZeroIsTheLegacyStream) {
  EXPECT_EQ(launch(1, 1).stream, cudaStreamLegacy);
}

TEST_F(Wrapper, LogsEachChoiceOnRequest) {
  inNewProcess(
      [&] {
        setenv("KSPLIT_LOG", "1", 1);
        chain.run(launch(2, 32));
        Chain(ksplit2::Terms().fromThreads(1000)).run(launch(2, 32));
      },
      "ksplit: visit: split, 2 stages in 1 batch\n"
      "ksplit: visit: original, as the grid is too small to gain\n");
}

TEST_F(Wrapper, CanBeDisabledAndIsSilentByDefault) {
  inNewProcess(
      [&] {
        unsetenv("KSPLIT_LOG");
        setenv("KSPLIT_DISABLE", "1", 1);
        EXPECT_EQ(chain.run(launch(2, 32)), 0);
        EXPECT_TRUE(chain.visitedEachOnce());
      },
      "");
}

} // namespace

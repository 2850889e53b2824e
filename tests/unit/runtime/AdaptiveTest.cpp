// How an adaptive wrapper chooses.
#include "Chain.h"

namespace {
using ksplit2::launch;
using ksplit2::detail::Race;
using Adaptive = RuntimeTest;

/// Returns how many of the launches ran the split.
template <class Times> int splitsIn(Race &race, int launches, Times timeOf) {
  int splits = 0;
  for (float times[Race::kLaps] = {}; launches > 0; --launches) {
    Race::Turn turn = race.next();
    splits += turn.runsSplit;
    if (turn.lap >= 0)
      times[turn.lap] = timeOf(turn.runsSplit);
    if (race.pendingLaps() > 0)
      race.finish(times);
  }
  return splits;
}

auto taking(float split, float original) {
  return [=](bool isSplit) { return isSplit ? split : original; };
}

TEST(Race, KeepsTheWinnerAndTheOriginalInATie) {
  Race faster, slower, tied;
  EXPECT_EQ(splitsIn(faster, 100, taking(1, 2)), 98);
  EXPECT_EQ(splitsIn(slower, 100, taking(2, 1)), 2);
  EXPECT_EQ(splitsIn(tied, 100, taking(0.99F, 1)), 2);
}

TEST(Race, FollowsAChangeInTheData) {
  Race race;
  splitsIn(race, 50, taking(1, 5));
  EXPECT_LE(splitsIn(race, 50, taking(3, 2)), 4);
}

TEST(Race, LooksAgainAlsoIfTheWinnerStaysTheSame) {
  Race race;
  splitsIn(race, 50, taking(2, 1));
  splitsIn(race, 1000, taking(0.5F, 1));
  EXPECT_TRUE(race.favoursSplit());
}

TEST(Race, SeldomRunsTheLoserWhereTimesJumpAbout) {
  Race race;
  unsigned state = 1;
  EXPECT_GT(splitsIn(race, 10000,
                     [&](bool isSplit) {
                       state = state * 1664525 + 1013904223;
                       return float((state >> 30) + 1) * (isSplit ? 1.F : 9.F);
                     }),
            9950);
}

TEST_F(Adaptive, NeverWaitsForItsTimes) {
  Chain adaptive(ksplit2::Terms().adaptively());
  auto choices = [&](int launches, unsigned blocks) {
    std::string made;
    while (launches-- > 0) {
      made += adaptive.run(launch(blocks, 32)) ? 's' : 'o';
      EXPECT_TRUE(adaptive.visitedEachOnce());
    }
    return made;
  };
  machine.isBusy = true;
  EXPECT_EQ(choices(6, 2), "soosss");
  // No time passes on the executor, so the split does not win.
  machine.isBusy = false;
  EXPECT_EQ(choices(2, 2), "oo");
  EXPECT_EQ(choices(5, 8), "sooso");
  cudaDeviceReset();
  EXPECT_EQ(choices(1, 2), "s");
  EXPECT_EQ(machine.synchronizations, 0);
}

TEST_F(Adaptive, RecordsNothingInACapturedStream) {
  executor::Stream captured{true};
  ksplit2::Plan plan("k", visit, {visit}, ksplit2::Terms().adaptively());
  for (int each = 0; each < 4; ++each)
    EXPECT_FALSE(runsStages(plan, launch(2, 32, 0, &captured)));
  EXPECT_TRUE(machine.recordedOn.empty());
}

} // namespace

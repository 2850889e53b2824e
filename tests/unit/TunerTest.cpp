#include "search/propose/Tuner.h"
#include "measure/tune/Scores.h"
#include <gmock/gmock.h>

namespace ksplit::search {
namespace {

using plan::NamedPlan;
using plan::StageSettings;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;

SettingsSpace stageOf(unsigned Registers, unsigned Block = 128) {
  return {toolchain::architectureNamed("90"), {Registers}, 0, Block, true};
}

Tuner uncutOrInTwo() {
  NamedPlan Uncut{{{.Settings = {.Stages = {{}}}}}};
  NamedPlan Cut{{{.Cuts = {{"k+1"}}, .Settings = {.Stages = {{}, {}}}}}};
  return Tuner({{Uncut, {stageOf(200)}, {{}}},
                {Cut, {stageOf(200), stageOf(100)}, {{}}}});
}

/// The original takes 10 ms. \p Stages gives an entrant's times, or none if it
/// is faulty.
void play(Tuner &Choices, unsigned Rounds, double Spread,
          llvm::function_ref<std::vector<double>(const Entrant &)> Stages) {
  for (unsigned Round = 0; Round < Rounds; ++Round)
    for (Entrant *Each : Choices.enter()) {
      std::vector<double> Times = Stages(*Each);
      Each->IsFaulty = Times.empty();
      if (!Each->IsFaulty)
        Each->Measured = {
            {"", 1000, 10, llvm::sum_of(Times)}, Spread, Times, 0, 0, 128};
    }
}

/// No one entrant of the second round has both stages' best caps.
std::vector<double> withBestCaps(const Entrant &Of) {
  std::vector<StageSettings> Stages = Of.Plan.stageSettings();
  if (Of.Plan.isUncut())
    return {Stages[0].Registers == 128 ? 9.0 : 11.0};
  return {Stages[0].Registers == 168 ? 3.0 : 4.0,
          Stages[1].Registers == 80 ? 2.0 : 4.0};
}

TEST(Tuner, GivesEachStageItsOwnBestSetting) {
  Tuner Choices = uncutOrInTwo();
  play(Choices, Tuner::Rounds, 0, withBestCaps);
  ASSERT_NE(Choices.choice(), nullptr);
  EXPECT_THAT(Choices.choice()->Plan.stageSettings(),
              ElementsAre(StageSettings{168}, StageSettings{80}));
  EXPECT_THAT(Choices.best(true)->Plan.stageSettings(),
              ElementsAre(StageSettings{128}));
}

TEST(Tuner, TunesTheStagesOfEachVariant) {
  NamedPlan Both{{{.Assumes = {{"k+3"}}, .Settings = {.Stages = {{}}}},
                  {.Cuts = {{"k+4"}}, .Settings = {.Stages = {{}, {}}}}}};
  Tuner Choices({{Both, {stageOf(100), stageOf(30), stageOf(200)}, {{}, {}}}});
  play(Choices, Tuner::Rounds, 0, [](const Entrant &Of) {
    std::vector<StageSettings> Stages = Of.Plan.stageSettings();
    return std::vector{Stages[0].Registers == 80 ? 1.0 : 2.0, 1.0,
                       Stages[2].Registers == 168 ? 3.0 : 4.0};
  });
  ASSERT_NE(Choices.choice(), nullptr);
  const auto &Variants = Choices.choice()->Plan.Variants;
  EXPECT_THAT(Variants[0].Assumes.LeftOut, ElementsAre("k+3"));
  EXPECT_THAT(Variants[0].Settings.Stages, ElementsAre(StageSettings{80}));
  EXPECT_EQ(Variants[1].Settings.Stages[1], StageSettings{168});
}

TEST(Tuner, ChoosesNothingThatLacksTheStrictCheck) {
  Tuner Choices = uncutOrInTwo();
  play(Choices, 2, 0, withBestCaps);
  ASSERT_NE(Choices.choice(), nullptr);
  EXPECT_EQ(Choices.choice()->Round, 1U);
}

TEST(Tuner, AGainWithinTheSpreadIsNone) {
  Tuner Choices = uncutOrInTwo();
  play(Choices, Tuner::Rounds, 1.5, withBestCaps);
  EXPECT_EQ(Choices.choice(), nullptr);
}

TEST(Tuner, ALuckyFirstTimeDoesNotCount) {
  Tuner Choices = uncutOrInTwo();
  play(Choices, Tuner::Rounds, 0, [](const Entrant &Of) {
    return std::vector(Of.Plan.stageSettings().size(),
                       Of.Round == Tuner::Rounds ? 10.0 : 1.0);
  });
  EXPECT_EQ(Choices.choice(), nullptr);
}

TEST(Tuner, ALateFaultRulesOutTheSplitWithAnySettings) {
  Tuner Choices = uncutOrInTwo();
  play(Choices, Tuner::Rounds, 0, [](const Entrant &Of) {
    return Of.Round == Tuner::Rounds && !Of.Plan.isUncut()
               ? std::vector<double>()
               : withBestCaps(Of);
  });
  ASSERT_NE(Choices.choice(), nullptr);
  EXPECT_TRUE(Choices.choice()->Plan.isUncut());
}

TEST(Tuner, JoinsTheWinnersAndTunesThemAgain) {
  NamedPlan Cut{{{.Cuts = {{"k+1"}}, .Settings = {.Stages = {{}, {}}}}}};
  NamedPlan Rolled{{{.Settings = {.Rolled = {"k+2"}, .Stages = {{}}}}}};
  NamedPlan Fixed{
      {{.Assumes = {.Constants = {{"n", 4}}}, .Settings = {.Stages = {{}}}}}};
  Tuner Choices({{Cut, {stageOf(100), stageOf(100)}, {{}}},
                 {Rolled, {stageOf(100)}, {{}}},
                 {Fixed, {stageOf(100)}, {{}}}});
  // All three pay together, and only with a cap.
  auto Times = [](const Entrant &Of) {
    bool IsBest = Of.Plan.Variants.size() == 2 &&
                  Of.Plan.stageSettings()[0].Registers == 80;
    return std::vector{IsBest ? 1.0 : 8.0};
  };
  play(Choices, 1, 0, Times);
  NamedPlan Joined = Cut;
  Joined.Variants[0].Settings.Rolled = {"k+2"};
  Joined.Variants.push_back(Joined.Variants[0]);
  Joined.Variants[0].Assumes.Constants = {{"n", 4}};
  ASSERT_THAT(Choices.combinations(), ElementsAre(Joined));
  Choices.admit({Joined, std::vector(4, stageOf(100)), {{}, {}}});
  play(Choices, 2, 0, Times);
  ASSERT_NE(Choices.choice(), nullptr);
  EXPECT_DOUBLE_EQ(Choices.choice()->gain(), 10);
}

TEST(Settings, FollowTheStepsInOccupancy) {
  EXPECT_THAT(settingsIn(stageOf(200)),
              ElementsAre(StageSettings{168}, StageSettings{128},
                          StageSettings{96}, StageSettings{255}));
  SettingsSpace Free = stageOf(144, 256);
  Free.MayReshape = Free.MaySpill = true;
  EXPECT_THAT(settingsIn(Free), Contains(StageSettings{128, 0, 256}));
  EXPECT_THAT(settingsIn(Free), Contains(StageSettings{128, 128}));
  EXPECT_THAT(settingsIn(Free),
              Not(Contains(Field(&StageSettings::Block, 512))));
}

TEST(Settings, SpreadASmallGridOverTheMultiprocessors) {
  auto BlocksFor = [](unsigned Registers, unsigned ThreadsEach) {
    SettingsSpace Free = stageOf(Registers);
    Free.MayReshape = true;
    Free.ThreadsEach = ThreadsEach;
    std::vector<unsigned> Blocks;
    for (const StageSettings &Each : settingsIn(Free))
      if (Each.Block && Each.Block < Free.UserBlock)
        Blocks.push_back(Each.Block);
    return Blocks;
  };
  EXPECT_THAT(BlocksFor(200, 80), ElementsAre(64, 32));
  EXPECT_THAT(BlocksFor(32, 80), ElementsAre(64));
  EXPECT_THAT(BlocksFor(200, 8000), ElementsAre());
}

measure::Timing launchOf(uint64_t Threads, double Original, double Split,
                         uint64_t WinsFrom) {
  return {Original, Split, Threads, false, 0, {}, WinsFrom, 128, 100};
}

TEST(Scores, TheThresholdIsWhereTheSplitStillWon) {
  EXPECT_EQ(measure::scoreOf({launchOf(800000, 4, 2, 50000)}, "").LeastThreads,
            500U);
  EXPECT_EQ(measure::scoreOf({launchOf(800000, 4, 2, 800000)}, "").LeastThreads,
            6400U);
}

TEST(Scores, TimesAreThoseOfOneLaunch) {
  measure::Timing Launch = launchOf(800000, 4, 2, 50000);
  Score Found = measure::scoreOf({Launch, Launch, Launch}, "");
  EXPECT_DOUBLE_EQ(Found.Total.OriginalMilliseconds, 4);
  EXPECT_DOUBLE_EQ(Found.Total.Milliseconds, 2);
}

TEST(Scores, OneDirectionThatGainsLittleDoesNotSetTheThreshold) {
  measure::Timing Winner = launchOf(800000, 4, 2, 50000);
  for (const measure::Timing &Other :
       {launchOf(790000, 3, 3.1, 0), launchOf(800000, 3, 2.8, 800000)})
    EXPECT_EQ(measure::scoreOf({Winner, Winner, Other}, "").LeastThreads, 500U);
}

TEST(Scores, AGridThatCannotShrinkWinsOnceItFillsTheDevice) {
  measure::Timing Launch = launchOf(4000000, 4, 2, 4000000);
  Launch.WasShrunk = false;
  EXPECT_EQ(measure::scoreOf({Launch}, "").LeastThreads, 4096U);
}

TEST(Scores, ASmallLaunchThatLosesRunsTheOriginal) {
  Score Found = measure::scoreOf(
      {launchOf(800000, 4, 2, 50000), launchOf(60000, 1, 3, 0)}, "");
  EXPECT_EQ(Found.LeastThreads, 1200U);
  EXPECT_DOUBLE_EQ(Found.gain(), 5.0 / 3);
  EXPECT_DOUBLE_EQ(Found.LeastGain, 2);
}

TEST(Scores, StagesAreTimedOverAllLaunches) {
  measure::Timing Large = launchOf(800000, 4, 2, 50000);
  measure::Timing Losing = launchOf(60000, 1, 3, 0);
  Large.StageMilliseconds = {1.5, 0.5};
  EXPECT_THAT(measure::scoreOf({Large, Losing}, "").StageMilliseconds,
              ElementsAre(0.9375, 0.3125));
  Losing.StageMilliseconds = {1, 2};
  EXPECT_THAT(measure::scoreOf({Large, Losing}, "").StageMilliseconds,
              ElementsAre(1.25, 1.25));
}

TEST(Scores, ALargeLaunchThatLosesCounts) {
  Score Found = measure::scoreOf(
      {launchOf(800000, 4, 2, 50000), launchOf(800000, 1, 2, 0)}, "");
  EXPECT_DOUBLE_EQ(Found.gain(), 5.0 / 4);
  EXPECT_DOUBLE_EQ(Found.LeastGain, 0.5);
}

} // namespace
} // namespace ksplit::search

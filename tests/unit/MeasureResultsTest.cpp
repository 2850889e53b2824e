#include "measure/checker/Record.h"
#include "measure/validate/Results.h"
#include "present/Verdicts.h"
#include "gtest/gtest.h"

namespace ksplit::measure {
namespace {

using checker::Record;

Record event(const std::string &Name) { return {Name, "k", "token"}; }

Record launches(uint64_t Count, const std::string &Obstacle = "") {
  return event("launches").add("obstacle", Obstacle).add("count", Count);
}

Results fresh(bool Strict = true) {
  return Results(Pass{"", "", "token", "", Strict});
}

PassResult resultOf(const std::vector<Record> &Records, bool Strict = true) {
  std::string Text;
  for (const Record &Each : Records)
    Text += Each.line();
  Results All = fresh(Strict);
  All.addProcess(Text);
  return All.resultFor("k");
}

PassResult having(Verdict Result) { return {Result}; }

TEST(Results, ALastBitIsAMismatchOnlyInTheStrictPass) {
  Record Found = event("compared").add("reals", 2).add("first", "out[3]");
  EXPECT_EQ(resultOf({Found}).Result, Verdict::Different);
  EXPECT_EQ(resultOf({Found}).Detail, "out[3] (the first of 2)");
  EXPECT_EQ(resultOf({Found}, false).Result, Verdict::WithinRounding);
}

TEST(Results, ANaNIsNotRounding) {
  EXPECT_EQ(resultOf({event("compared").add("nans", 1)}, false).Result,
            Verdict::Different);
}

TEST(Results, AGoodLaunchDoesNotHideABadOne) {
  EXPECT_EQ(resultOf({event("fault"), event("compared")}).Result,
            Verdict::Different);
}

TEST(Results, AnotherBuildNeverPasses) {
  PassResult Result = resultOf({Record("compared", "k", "none")});
  EXPECT_EQ(Result.Result, Verdict::NotChecked);
  EXPECT_TRUE(Result.Detail.starts_with("it was compiled without"));
}

TEST(Results, SaysWhyNothingWasChecked) {
  EXPECT_EQ(resultOf({}).Detail,
            "the program that ran was not built from the split sources");
  EXPECT_EQ(resultOf({event("started")}).Detail, "it was never launched");
  EXPECT_EQ(resultOf({launches(1, "\"a\" may overlap")}).Detail,
            "the wrapper runs the original, as \"a\" may overlap");
  EXPECT_EQ(resultOf({event("unchecked").add("reason", "why")}).Detail, "why");
}

TEST(Results, AStallIsWhyTheRestWasNotChecked) {
  Record Stall = Record("stalled", "", "").add("reason", "it waits");
  EXPECT_EQ(resultOf({event("started"), Stall}).Detail,
            "the program was ended, as it waits");
  EXPECT_EQ(resultOf({event("compared"), Stall}).Result, Verdict::Identical);
}

TEST(Results, ASplitThatNeverEndsCountsOnce) {
  PassResult Result =
      resultOf({event("split-began"), event("fault").add("reason", "slow")});
  EXPECT_EQ(Result.Result, Verdict::Different);
  EXPECT_EQ(Result.Checked, 1U);
}

TEST(Results, DyingInTheSplitIsAMismatchButATimeOutIsNot) {
  EXPECT_EQ(resultOf({event("split-began")}).Result, Verdict::Different);
  EXPECT_EQ(resultOf({event("split-began"), event("split-ended")}).Result,
            Verdict::NotChecked);
  Results All = fresh();
  All.addProcess(event("split-began").line(), /*TimedOut=*/true);
  EXPECT_FALSE(All.hasMismatch());
  EXPECT_EQ(All.interrupted(), "k");
}

TEST(Results, AddsUpProcessesAndSkipsHalfALine) {
  Results All = fresh();
  All.addProcess(launches(1).line() + launches(5).line() + "{\"event\":\"co");
  All.addProcess(launches(2).line() + launches(1, "x").line());
  EXPECT_EQ(All.resultFor("k").Launches, 8U);
  EXPECT_EQ(All.resultFor("k").RanOriginal.at("x"), 1U);
}

TEST(Results, AMismatchNeedsOnePassAndAnythingBetterBoth) {
  using enum Verdict;
  auto Combined = [](Verdict Strict, Verdict UserFlags) {
    return combine("k", having(Strict), having(UserFlags)).Result;
  };
  EXPECT_EQ(Combined(Identical, Identical), Identical);
  EXPECT_EQ(Combined(Identical, WithinRounding), WithinRounding);
  EXPECT_EQ(Combined(WithinNoise, WithinRounding), WithinNoise);
  EXPECT_EQ(Combined(NotChecked, Identical), NotChecked);
  EXPECT_EQ(Combined(Identical, NotChecked), NotChecked);
  EXPECT_EQ(Combined(NotChecked, Different), Different);
  EXPECT_EQ(
      combine("k", having(Different), having(WithinRounding)).UserFlags.Result,
      Different);
}

TEST(Results, ExitStatus) {
  using enum Verdict;
  EXPECT_EQ(exitStatus({}), 3);
  EXPECT_EQ(exitStatus({{{"a", NotChecked}}}), 3);
  EXPECT_EQ(exitStatus({{{"a", NotChecked}, {"b", WithinNoise}}}), 0);
  EXPECT_EQ(exitStatus({{{"a", Different}, {"b", Identical}}}), 1);
}

TEST(Verdicts, ShowBothPassesAndTheTimes) {
  Record Same = event("compared").add("batches", 2);
  Record Rounded = Record(Same).add("reals", 9).add("ulps", 3);
  Record Timed = event("timed").add("original", 4'000'000);
  Timed.add("split", 1'600'000).add("threads", 512);
  Validation Result{
      {combine("k", resultOf({launches(4), Same}),
               resultOf({launches(4), Rounded, Timed}, /*Strict=*/false))},
      "a GPU"};
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  present::printVerdicts(Out, Result);
  EXPECT_EQ(Text, R"(k: within rounding, by at most 3 ULPs
  -fmad=false  identical; checked 1 of 4 launches, in up to 2 batches
  your flags   within rounding, by at most 3 ULPs; checked 1 of 4 launches, in up to 2 batches
  time         original 4.000 ms, split 1.600 ms: 2.50x at 512 threads
Checked on a GPU, for this input.
)");
  Text.clear();
  Out << present::toJson(Result);
  EXPECT_NE(Text.find(R"("verdict":"within-rounding")"), std::string::npos);
  EXPECT_NE(Text.find(R"("speedUp":2.5)"), std::string::npos);
}

} // namespace
} // namespace ksplit::measure

#include "plan/PlanFile.h"
#include <gmock/gmock.h>

namespace ksplit::plan {
namespace {

TEST(PlanFile, KeepsAllThatIsStored) {
  PlanFile File;
  File.store({"ns::step<float, 3>",
              "src/caf\u00e9 #1.cu",
              "sm_90",
              "0123",
              {StoredSchedule::Queue,
               {{"step+2#2"}, {"", "step+4/solve+1", {"step+3"}}},
               {"step+7"},
               {"step+8"},
               9,
               500,
               {{0, 256}, {128, 0, 64}}},
              1024,
              Measurement{"GPU: one", 5000000000, 1.5, 0.25}});
  std::string Text = printPlanFile(File);
  PlanFile Read = llvm::cantFail(parsePlanFile("plan.yaml", Text));
  EXPECT_EQ(printPlanFile(Read), Text);
  const StoredPlan *Found = Read.find(File.Plans.front());
  ASSERT_NE(Found, nullptr);
  EXPECT_EQ(Found->Fingerprint, "0123");
  EXPECT_EQ(Found->Shape, File.Plans.front().Shape);
  EXPECT_EQ(Found->Measured.value_or(Measurement()).Threads, 5000000000U);
}

TEST(PlanFile, RejectsAStageThatCannotLaunch) {
  auto Accepts = [](const std::string &Stage) {
    return !llvm::errorToBool(
        parsePlanFile("", "version: 1\nkernels: [{kernel: k, file: f, "
                          "architecture: a, schedule: chain, stages: [{" +
                              Stage + "}]}]")
            .takeError());
  };
  EXPECT_TRUE(Accepts("block: 512, registers: 128, spill-to-shared: 512"));
  for (const char *Stage : {"block: 512, registers: 129", "block: 100",
                            "block: 384", "block: 2048", "spill-to-shared: 128",
                            "registers: 64, block: 256, spill-to-shared: 128"})
    EXPECT_FALSE(Accepts(Stage)) << Stage;
}

TEST(PlanFile, ReplacesOnlyThePlanForTheSameArchitecture) {
  PlanFile File;
  File.store({"step", "a.cu", "sm_90", "old"});
  File.store({"step", "a.cu", "sm_80", "other"});
  File.store({"step", "a.cu", "sm_90", "new"});
  EXPECT_THAT(File.Plans, testing::ElementsAre(
                              testing::Field(&StoredPlan::Fingerprint, "other"),
                              testing::Field(&StoredPlan::Fingerprint, "new")));
}

} // namespace
} // namespace ksplit::plan

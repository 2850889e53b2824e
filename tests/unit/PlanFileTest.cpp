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
              StoredSchedule::Queue,
              {{"step+2#2"}, {"", "step+4/solve+1", {"step+3"}}},
              {"step+7"},
              9,
              {{0, 256}, {128, 0}},
              1024,
              Measurement{"GPU: one", 5000000000, 1.5, 0.25}});
  std::string Text = printPlanFile(File);
  PlanFile Read = llvm::cantFail(parsePlanFile("plan.yaml", Text));
  EXPECT_EQ(printPlanFile(Read), Text);
  const StoredPlan *Found = Read.find(File.Plans.front());
  ASSERT_NE(Found, nullptr);
  EXPECT_EQ(Found->Fingerprint, "0123");
  EXPECT_EQ(Found->Cuts.at(0).Before, "step+2#2");
  EXPECT_THAT(Found->Cuts.at(1).Outputs, testing::ElementsAre("step+3"));
  EXPECT_EQ(Found->Stages.at(1).Registers, 128U);
  EXPECT_EQ(Found->Measured.value_or(Measurement()).Threads, 5000000000U);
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

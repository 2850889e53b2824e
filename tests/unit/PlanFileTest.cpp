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
                          "architecture: sm_90, schedule: chain, stages: [{" +
                              Stage + "}]}]")
            .takeError());
  };
  EXPECT_TRUE(Accepts("block: 512, registers: 128, spill-to-shared: 512"));
  for (const char *Stage : {"block: 512, registers: 129", "block: 100",
                            "block: 384", "block: 2048", "spill-to-shared: 128",
                            "registers: 64, block: 256, spill-to-shared: 128"})
    EXPECT_FALSE(Accepts(Stage)) << Stage;
}

TEST(PlanFile, SaysWhatIsWrong) {
  auto Complaint = [](const std::string &Text) {
    return toDiagnostic(parsePlanFile("", Text).takeError()).Message;
  };
  auto Entry = [](const std::string &File, const std::string &Architecture,
                  const std::string &Schedule) {
    return "- {kernel: k, file: " + File + ", architecture: " + Architecture +
           ", schedule: " + Schedule + "}\n";
  };
  std::string Start = "version: 1\nkernels:\n";
  EXPECT_EQ(Complaint("# nothing\n"), "the file is empty");
  EXPECT_THAT(Complaint(Start + Entry("f", "sm_90", "chian")),
              testing::HasSubstr("original, chain, queue"));
  EXPECT_THAT(Complaint(Start + Entry("f", "sm90", "chain")),
              testing::HasSubstr("such as sm_90"));
  EXPECT_EQ(Complaint(Start + Entry("f", "sm_90", "chain") +
                      Entry("./f", "sm_90", "queue")),
            "'k' has two entries for sm_90");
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

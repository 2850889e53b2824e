#include "plan/PlanFile.h"
#include "TestSupport.h"

namespace ksplit::plan {
namespace {

TEST(PlanFile, KeepsAllThatIsStored) {
  PlanFile File;
  File.store({"ns::step<float, 3>",
              "src/caf\u00e9 #1.cu",
              "sm_90",
              "0123",
              {{{{{"step+1", "step+9"}, 70},
                 {{"step+2#2", false, {}, 0, MappingKind::Queued},
                  {"step+4/solve+1", true, {"step+3"}},
                  {"step+5", false, {}, 1000}},
                 {{"step+7"},
                  {"step+8"},
                  {"step+6"},
                  9,
                  500,
                  {{0, 256}, {128, 0, 64}}}},
                {}},
               true,
               1024,
               {512, 64, true}},
              false,
              Measurement{"GPU: one", 5000000000, 1.5, 0.25}});
  std::string Text = printPlanFile(File);
  PlanFile Read = llvm::cantFail(parsePlanFile("plan.yaml", Text));
  EXPECT_EQ(printPlanFile(Read), Text);
  const StoredPlan *Found = Read.find(File.Plans.front());
  ASSERT_NE(Found, nullptr);
  EXPECT_EQ(Found->Fingerprint, "0123");
  EXPECT_EQ(Found->Plan, File.Plans.front().Plan);
  EXPECT_EQ(Found->Measured.value_or(Measurement()).Threads, 5000000000U);
}

/// \p Keys are those of an entry of version 1, which is then stored again.
StoredPlan migrated(const std::string &Keys) {
  PlanFile Old = llvm::cantFail(parsePlanFile(
      "", "version: 1\nkernels: [{kernel: k, file: f, architecture: "
          "sm_90, fingerprint: 12ab, " +
              Keys + "}]"));
  std::string Text = printPlanFile(Old);
  EXPECT_THAT(Text, testing::ContainsRegex("version: +2"));
  StoredPlan Entry = llvm::cantFail(parsePlanFile("", Text)).Plans.at(0);
  EXPECT_EQ(Entry.Plan, Old.Plans.at(0).Plan);
  EXPECT_EQ(Entry.Fingerprint, "12ab");
  EXPECT_EQ(Entry.FingerprintVersion, 1U);
  return Entry;
}

TEST(PlanFile, TakesEachScheduleOfVersion1Over) {
  EXPECT_TRUE(migrated("schedule: original").keepsOriginal());
  EXPECT_EQ(
      migrated("schedule: chain, cuts: [{after: k+2, outputs: [k+1]}], rolled: "
               "[k+3], noinline: [k+4], batch: 7, least-threads: 9")
          .Plan,
      (NamedPlan{{{{}, {{"k+2", true, {"k+1"}}}, {{"k+3"}, {"k+4"}, {}, 0, 7}}},
                 false,
                 9}));
  EXPECT_EQ(migrated("schedule: queue, cuts: [{before: k+2}], rounds: 3").Plan,
            (NamedPlan{{{{},
                         {{"k+2", false, {}, 0, MappingKind::Queued}},
                         {.Rounds = 3}}}}));
  StoredPlan Dispatch =
      migrated("schedule: device-dispatch, stages: [{registers: 64}, {}]");
  EXPECT_TRUE(Dispatch.PlannerPicksArms);
  EXPECT_EQ(Dispatch.Plan, (NamedPlan{{{.Settings = {.Stages = {{64}}}},
                                       {.Settings = {.Stages = {{}}}}},
                                      true}));
  EXPECT_FALSE(migrated("schedule: dispatch").keepsOriginal());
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
    Diagnostic Cause = toDiagnostic(parsePlanFile("", Text).takeError());
    return std::to_string(Cause.Where.Line) + ": " + Cause.Message;
  };
  auto Entry = [](const std::string &File, const std::string &Architecture,
                  const std::string &Schedule) {
    return "- {kernel: k, file: " + File + ", architecture: " + Architecture +
           ", schedule: " + Schedule + "}\n";
  };
  std::string Start = "version: 1\nkernels:\n";
  EXPECT_EQ(Complaint("# nothing\n"), "1: the file is empty");
  EXPECT_THAT(
      Complaint(Start + Entry("f", "sm_90", "chian")),
      testing::StartsWith("3: the schedules are original, chain, queue"));
  EXPECT_EQ(Complaint(Start + Entry("f", "sm90", "chain")),
            "3: 'architecture' takes a name such as sm_90");
  EXPECT_EQ(Complaint(Start + Entry("f", "sm_90", "chain") +
                      Entry("./f", "sm_90", "queue")),
            "4: 'k' has two entries for sm_90");
  std::string Block = Start + "- kernel: k\n  file: f\n  architecture: sm_90\n";
  EXPECT_EQ(Complaint(Block), "3: missing required key 'schedule'");
  EXPECT_EQ(Complaint(Block + "  shedule: chain\n"),
            "6: unknown key 'shedule'");
  EXPECT_EQ(Complaint(Block + "  file: g\n"),
            "6: duplicated mapping key 'file'");
  EXPECT_EQ(Complaint(Block + "  rounds:\n  schedule: chain\n"),
            "6: the value is missing");
  std::string Today = "version: 2" + Block.substr(Block.find('\n'));
  EXPECT_EQ(Complaint(Today), "3: missing required key 'variants'");
  EXPECT_EQ(Complaint(Today + "  schedule: chain\n"),
            "6: unknown key 'schedule'");
  EXPECT_EQ(Complaint(Today +
                      "  variants: [{cuts: [{before: k+1, regroup: feed}]}]\n"),
            "6: 'regroup' takes one of queue, sort, grid");
  EXPECT_EQ(Complaint(Today + "  arms: auto\n  variants: [{without: [k+1]}]\n"),
            "7: with 'arms: auto', a variant takes only 'stages'");
  EXPECT_EQ(Complaint(Start + "---\n" + Start),
            "4: a second document starts here, and only one is read");
}

using PlanOnDisk = FolderTest;

TEST_F(PlanOnDisk, AnUpdateKeepsOtherEntriesAndAllComments) {
  write("plan.yaml",
        "# For the cluster.\r\nversion: 1\nkernels:\n"
        "# Slow on Mondays.\n"
        "- {kernel: b, file: 'f #1', architecture: sm_90, schedule: chain}\n"
        "- kernel: a\n  file: f\n  architecture: sm_90\n"
        "  schedule: queue # Ask first.\n# The end.");
  for (int Count = 0; Count < 2; ++Count)
    ASSERT_EQ(failureOf(updatePlanFile(path("plan.yaml"),
                                       StoredPlan{"a", "f", "sm_90"})),
              "");
  PlanFile Read = llvm::cantFail(parsePlanFile("", read("plan.yaml")));
  using testing::ElementsAre;
  EXPECT_THAT(Read.Comments, ElementsAre("# For the cluster.", "# The end."));
  ASSERT_EQ(Read.Plans.size(), 2U);
  EXPECT_TRUE(Read.Plans[0].keepsOriginal());
  EXPECT_TRUE(Read.Plans[1].Plan.isUncut());
  EXPECT_THAT(Read.Plans[0].Comments, ElementsAre("# Ask first."));
  EXPECT_THAT(Read.Plans[1].Comments, ElementsAre("# Slow on Mondays."));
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

// Which tables may become static, and which loops are unrolled.
#include "SplitFixture.h"
#include "program/edits/StaticTables.h"
#include "search/propose/Freeing.h"

namespace ksplit {
namespace {
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

/// The name of each, and then why it cannot be static.
std::vector<std::string> tablesIn(const std::string &Body,
                                  const std::string &Before = "") {
  model::Unit Read = readBody(Body, Before);
  analysis::Facts Analysis(Read.Kernels.at(0));
  std::vector<std::string> All;
  for (auto [Index, Local] : llvm::enumerate(Analysis.kernel().Tables)) {
    std::optional<Diagnostic> Why = program::whyNotStatic(Analysis, Index);
    All.push_back(Why ? Why->Message : Local.Name);
  }
  return All;
}

TEST(StaticTables, TakesOnlyConstantsThatAreOnlyRead) {
  EXPECT_THAT(tablesIn(R"(
      int listed[3] = {1, 2}; a[0] = listed[i] + sizeof listed;
      int filled[2]; filled[1] = 5; a[1] = 0; filled[0] = 4; a[2] = filled[i];
      int grid[2][2] = {{1, 2}, {3, 4}}; a[3] = n ? grid[i][0] : listed[n];
      { const float listed[2] = {1, 2}; a[4] = listed[i]; }

      int varying[2] = {1, n}; a[5] = varying[i];
      int written[2] = {1, 2}; written[n] = 0; a[6] = written[i];
      int updated[2] = {1, 2}; a[7] = updated[i]++;
      int partial[3]; partial[0] = 1; partial[1] = 2; a[8] = partial[i];
      int twice[2]; twice[0] = 1; twice[0] = 2; twice[1] = 3; a[9] = twice[i];
      int early[2]; early[0] = 1; a[10] = early[i]; early[1] = 2;
      int guarded[2]; guarded[0] = 1; if (n) guarded[1] = 2; a[11] = guarded[i];
      int passed[2] = {1, 2}; a[12] = passed[i] + first(passed);
      int bound[2] = {1, 2}; a[13] = same(bound[i]);
      int pointed[2] = {1, 2}; *&pointed[n] = 3; a[14] = pointed[i];
      int captured[2] = {1, 2}; a[15] = [&] { return captured[i]; }();
      int ranged[2] = {1, 2}; for (int &each : ranged) each += ranged[i];
      volatile int polled[2] = {1, 2}; a[16] = polled[i];
      float called[2] = {1, sinf(2)}; a[17] = called[i];
      float subnormal[2] = {1, 1e-40f}; a[18] = subnormal[i];
      int fixed[2] = {1, 2}; a[19] = fixed[1];)",
                       R"(__device__ int first(const int *all) { return *all; }
      __device__ int same(const int &one) { return one; })"),
              ElementsAre("kernel/listed", "kernel/filled", "kernel/grid",
                          "kernel/listed#2"));
}

TEST(StaticTables, NeedsAllInstancesToAgree) {
  EXPECT_THAT(tablesIn("a[0] = pick<true>(i) + pick<false>(i);",
                       R"(template <bool Writes> __device__ int pick(int at) {
        int kept[2] = {Writes, 2}; int changed[2] = {1, 2};
        if constexpr (Writes) changed[at] = 0;
        return kept[at] + changed[at];
      })"),
              ElementsAre("pick/kept"));
}

TEST(StaticTables, SaysWhyAFunctionCannotBeCopied) {
  auto Refused = [](const char *Name, const char *Why) {
    return AllOf(HasSubstr(Name), HasSubstr(Why));
  };
  EXPECT_THAT(
      tablesIn(
          "a[0] = Box().member(i) + sharing(i) + fixed(i) + placed(i) + "
          "made(i);",
          R"(__device__ int inner(int at) { int t[2] = {1, 2}; return t[at]; }
      struct Box { __device__ int member(int at) { return inner(at); } };
      __device__ int sharing(int at) {
        __shared__ int cell; int t[2] = {1, 2}; return cell + t[at]; }
      __device__ constexpr int fixed(int at) { int t[2] = {1, 2}; return t[at]; }
      __device__ int placed(int at) { int t[2] = {1, 2}; return t[at] + __LINE__; }
      #define TABLE int t[2] = {1, 2};
      __device__ int made(int at) { TABLE return t[at]; })"),
      UnorderedElementsAre(
          Refused("inner/t", "'member' cannot be copied: it is a member"),
          Refused("sharing/t", "static or shared variable"),
          Refused("fixed/t", "constexpr"), Refused("placed/t", "__LINE__"),
          Refused("made/t", "a macro declares it")));
}

TEST(StaticTables, LeavesWhatAMathFunctionMayFold) {
  auto Folds = HasSubstr("a math function may then get a constant argument");
  EXPECT_THAT(
      tablesIn(R"(
      float unknown[2] = {1, 2}; a[0] = __sinf(unknown[i]);
      float mixed[2] = {1, 2}; a[1] = __sinf(mixed[1] * n) + mixed[i];
      float direct[2] = {1, 2}; a[2] = __sinf(direct[1]) + direct[i];
      const float counted[2] = {1, 2};
      for (int k = 0; k < 2; ++k) a[3] += expf(counted[k]);
      a[4] = __sinf(look(1));)",
               "__device__ float look(int at) { float t[2] = {1, 2}; return "
               "t[at]; }"),
      ElementsAre("kernel/unknown", "kernel/mixed", Folds, Folds, Folds));
}

TEST(StaticTables, AreFoundBehindSummaries) {
  std::string Callees = "__device__ int level0(int at) { int t[99];";
  for (int Index = 0; Index < 99; ++Index)
    Callees += "t[" + std::to_string(Index) + "] = 7;";
  Callees += "return t[at % 99]; }\n";
  for (int Level = 1; Level <= 3; ++Level) {
    Callees += "__device__ int level" + std::to_string(Level) + "(int at) {";
    for (int Call = 0; Call < 9; ++Call)
      Callees += "at += level" + std::to_string(Level - 1) + "(at);";
    Callees += "return at; }\n";
  }
  EXPECT_THAT(tablesIn("a[0] = __sinf(b[0] * level3(i));", Callees),
              ElementsAre("level0/t"));
  EXPECT_THAT(tablesIn("a[0] = level3(i); a[1] = __sinf(level0(5));", Callees),
              ElementsAre(HasSubstr("a math function may then get")));
}

TEST(StaticTables, AreNotCarried) {
  model::Unit Read = readBody(R"(
      int table[2]; table[0] = 3; table[1] = 4; a[i] = table[i % 2];
      // ksplit: cut
      b[i] = table[n];)");
  analysis::Facts Analysis(Read.Kernels.at(0));
  plan::Variant Wanted{
      .Cuts = program::cutsAt(Analysis.kernel(), Read.CutMarkers.at(0)),
      .Settings = {.StaticTables = {"kernel/table"}}};
  program::Program Built =
      llvm::cantFail(program::buildProgram(Analysis, {}, {{Wanted}}));
  EXPECT_EQ(Built.stages().size(), 2U);
  EXPECT_EQ(Built.Variants[0].FrameBytes, 0U);
  EXPECT_EQ(Analysis.kernel().Tables.at(0).Values, "{\n          3, 4}");
}

/// The lines, from that of the first, of the loops that free an array.
std::vector<unsigned> freeingLines(const std::string &Body,
                                   std::string *Refusal = nullptr) {
  model::Unit Read = readBody(Body);
  analysis::Facts Analysis(Read.Kernels.at(0));
  std::optional<Diagnostic> Why;
  std::set<model::StatementId> Loops =
      search::findFreeingLoops(Analysis, 1024, Why);
  std::vector<unsigned> Lines;
  model::forEachStatement(Analysis.kernel(), [&](const model::Statement &Part) {
    if (Loops.contains(Part.Id))
      Lines.push_back(Part.Where.Line - Analysis.kernel().Where.Line - 2);
  });
  if (Refusal && Why)
    *Refusal = nameOf(Why->Kind);
  return Lines;
}

TEST(Unrolling, TakesTheLoopsThatLeaveOnlyConstantIndices) {
  EXPECT_THAT(freeingLines(R"(double freed[8], open[8], pinned[8], long_[8];
      for (int k = 0; k < 8; ++k) freed[k] = a[k];
      for (int round = 0; round < 5; ++round)
        for (int k = 0; k < 4; ++k) { int at = 2 * k; b[round] += freed[at]; }
      for (int k = 0; k < 8; ++k) open[k] = a[k];
      for (int k = 0; k < n; ++k) b[k] += open[k];
      for (int k = 0; k < 8; ++k) pinned[k] = a[k];
      #pragma unroll 1
      for (int k = 0; k < 8; ++k) b[k] += pinned[k];
      for (int k = 0; k < 80000; ++k) b[k] += long_[k % 8];)"),
              ElementsAre(1, 3));
}

TEST(Unrolling, GivesNoMathFunctionAConstant) {
  for (const char *Use :
       {"for (int k = 0; k < 8; ++k) x[k] = a[k] * __sinf(0.37f * k);",
        "for (int k = 0; k < 8; ++k) x[k] = k; b[1] = expf(x[3]);"}) {
    std::string Refusal;
    EXPECT_THAT(
        freeingLines(std::string("float x[8];\n") + Use + "b[0] = x[1];",
                     &Refusal),
        ElementsAre());
    EXPECT_EQ(Refusal, "approximate");
  }
  EXPECT_THAT(freeingLines("float x[8];\nfor (int k = 0; k < 8; ++k) x[k] = "
                           "__sinf(a[k] * k); b[0] = x[1];"),
              ElementsAre(1));
}

} // namespace
} // namespace ksplit

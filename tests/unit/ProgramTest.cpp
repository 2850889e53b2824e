#include "SplitFixture.h"
#include "plan/Naming.h"
#include "plan/PlanFile.h"

namespace ksplit {
namespace {

/// The dump of the program, or else the key at fault and why. The first line of
/// \p Body is "kernel+2".
std::string programOf(const std::string &Body, const std::string &Keys) {
  model::Unit Read = readBody(Body);
  analysis::Facts Analysis(Read.Kernels.at(0));
  plan::PlanFile File = llvm::cantFail(plan::parsePlanFile(
      "", "version: 2\nkernels: [{kernel: k, file: f, architecture: sm_90, " +
              Keys + "}]"));
  plan::Plan Plan =
      llvm::cantFail(plan::resolvePlan(Analysis, File.Plans.at(0).Plan));
  EXPECT_EQ(plan::namePlan(Analysis, Plan), File.Plans.at(0).Plan);
  std::string Text;
  auto Built = program::buildProgram(Analysis, {}, Plan, &Text);
  if (!Built)
    return Text + ": " + toDiagnostic(Built.takeError()).Message;
  llvm::raw_string_ostream Out(Text);
  dump(Out, Analysis.kernel(), *Built);
  return Text;
}

constexpr const char *TwoArms = R"(if (n == 0) {
  a[i] = 1;
} else {
  double x = heavy(a[i]);
  b[i] = heavy(x);
})";

TEST(Programs, AVariantHoldsCutsAndSettings) {
  EXPECT_EQ(programOf(TwoArms,
                      "variants: [{without: [kernel+5]}, {without: [kernel+3], "
                      "least-threads: 9, cuts: [{before: kernel+6}], stages: "
                      "[{}, {block: 64}]}]"),
            R"(variant 1
  stage 1: line 6, grid, saves 0 B, restores 0 B
variant 2
  field x
  stage 1: line 6, grid, saves 8 B, restores 0 B
  stage 2: line 12, blocks, saves 0 B, restores 8 B
if n == 0
  launch 1.1
if true, from 9 threads
  launch 2.1
  launch 2.2
)");
}

TEST(Programs, EachCutSaysHowItsThreadsRegroup) {
  EXPECT_EQ(
      programOf("if (count[i]) {\na[i] = "
                "heavy(a[i]);\n}\n__syncthreads();\nb[i] = a[i ^ 1];",
                "variants: [{cuts: [{before: kernel+3, regroup: queue}]}]"),
      R"(variant 1
  stage 1: line 6, feed, saves 0 B, restores 0 B
  stage 2: line 9, queue, saves 0 B, restores 0 B
  stage 3: line 11, grid, saves 0 B, restores 0 B
if true
  launch 1.1
  launch 1.2
  launch 1.3
)");
}

TEST(Programs, ALoopRepeatsItsStages) {
  EXPECT_THAT(programOf("for (int k = 0; k < n; ++k) {\na[i] += k;\n}",
                        "variants: [{cuts: [{before: kernel+3, every: 50}]}]"),
              testing::EndsWith(
                  "if true\n  requireBounded(trips1)\n  launch 1.1\n"
                  "  repeat ksplit2::slices(trips1, 50)\n    launch 1.2\n"));
}

TEST(Programs, APlanThatDoesNotFitNamesItsKey) {
  const std::pair<const char *, const char *> Misfits[] = {
      {"variants: [{without: [kernel+6]}]",
       "variants/0/without: 'without' takes"},
      {"variants: [{without: [kernel+5], cuts: [{before: kernel+6}]}]",
       "variants/0/cuts/0: the cut is in an arm that its variant leaves out"},
      {"variants: [{}, {cuts: [{before: kernel+6, every: 3}]}]",
       "variants/1/cuts: a cut with 'every' stands before the first"},
      {"variants: [{scratch: [kernel+5]}]",
       "variants/0/scratch: 'scratch' takes"},
      {"select-on-device: true, variants: [{without: [kernel+5]}]",
       "variants: where the device selects, the whole kernel"},
      {"select-on-device: true, variants: [{cuts: [{before: kernel+6}]}, {}]",
       "variants/0: a variant that the device selects takes no"},
      {"limits: {never-original: true}, variants: [{without: [kernel+5]}]",
       "limits: a plan that never runs the original"}};
  for (auto [Keys, Complaint] : Misfits)
    EXPECT_THAT(programOf(TwoArms, Keys), testing::StartsWith(Complaint));
}

TEST(Programs, APlanDumpsInTheWordsOfItsFile) {
  model::Unit Read = readBody("a[i] = 1;\n// ksplit: cut\nb[i] = 2;");
  analysis::Facts Analysis(Read.Kernels.at(0));
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  plan::dump(
      Out, Analysis,
      {{{.Cuts = program::cutsAt(Analysis.kernel(), Read.CutMarkers.at(0))}}});
  EXPECT_EQ(
      Text,
      "---\nvariants:\n  - cuts:\n      - before:          'kernel+4'\n...\n");
}

} // namespace
} // namespace ksplit

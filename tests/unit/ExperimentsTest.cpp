#include "SplitFixture.h"
#include "measure/tune/UsageLog.h"
#include "plan/Constants.h"
#include "plan/StatementNames.h"
#include "program/stages/Constants.h"
#include "search/mappings/SortKeys.h"
#include "search/propose/Constants.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// The first line of \p Body is "kernel+2".
std::vector<std::string> sortsOf(const std::string &Body) {
  analysis::Facts Analysis(readBody(Body).Kernels.at(0));
  std::vector<std::string> Sorts;
  for (const plan::Cut &Cut : search::findSorts(Analysis))
    Sorts.push_back(
        plan::nameStatements(Analysis)[Cut.At] + " " +
        llvm::join(Cut.Order.Keys, ",") + " " +
        (Cut.Order.IsLocal ? "local" : std::to_string(Cut.Order.Bins)));
  return Sorts;
}

TEST(SortKeys, OneSteersAndOnePicksTheLoads) {
  EXPECT_THAT(sortsOf(R"(if (i < n) {
  double energy = a[i], weight = b[i];
  int kind = 0;
  while (kind * 0.1 < weight) ++kind;
  double sum = 0;
  for (int k = 0; k < count[kind]; ++k) sum += heavy(b[int(energy * 99) + k]);
  a[i] = sum * weight;
})"),
              ElementsAre("kernel+6 kind 4096", "kernel+6 kind local",
                          "kernel+4 energy 4096", "kernel+6 kind,energy 4096",
                          "kernel+6 kind,energy 65536"));
}

TEST(SortKeys, TheCutFollowsTheFillOfATable) {
  EXPECT_THAT(sortsOf(R"(int trips = count[i];
__shared__ double table[64];
table[threadIdx.x] = b[threadIdx.x];
__syncthreads();
double sum = 0;
for (int k = 0; k < trips; ++k) sum += heavy(table[k]);
a[i] = sum;)"),
              ElementsAre("kernel+6 trips 4096", "kernel+6 trips local"));
}

TEST(SortKeys, AnIndexOrAValueThatSteersNothingIsNone) {
  EXPECT_THAT(sortsOf(R"(int row = 2 * i + 1, half = n / 2;
double x = a[i];
for (int k = 0; k < row + half; ++k) x = heavy(x + b[row + k]);
a[i] = x;)"),
              IsEmpty());
}

/// The arrays that are concealed, or the diagnostic's name.
std::string specialized(const std::string &Body, int64_t Value = 4) {
  analysis::Facts Analysis(readBody(Body).Kernels.at(0));
  auto Result = program::specialize(Analysis, {{"n", Value}});
  if (!Result)
    return std::string(nameOf(toDiagnostic(Result.takeError()).Kind));
  const model::Kernel &Kernel = Analysis.kernel();
  std::string Names;
  for (auto [Loop, Place] : Result->Concealed)
    Names += Kernel.Variables[Kernel.Places[Place].Owner].Name;
  return Names;
}

TEST(AssumedArguments, NeverReachAMathFunction) {
  for (const char *Body :
       {"a[i] = __sinf(n);", "int m = n + 1; a[i] = pow(a[i], m);",
        "for (int k = 0; k < n; ++k) a[i + k] = __sinf(0.37f * k);",
        "float x = a[i]; if (n > 2) x = 1; a[i] = expf(x);",
        "float x = 1; for (int k = 0; k < n; ++k) x = expf(x) + a[k];"})
    EXPECT_EQ(specialized(Body), "approximate") << Body;
  EXPECT_EQ(specialized("a[i] = __sinf(i % n + 0.5f);", 1), "approximate");
}

TEST(AssumedArguments, MayStandBesideOne) {
  for (const char *Body :
       {"a[i] = __sinf(i % n + 0.5f) + expf(2.0f);",
        "float x = a[i]; if (b[i] > n) x = 1; a[i] = expf(x);",
        "float x = 0; for (int k = 0; k < n; ++k) x += a[k]; b[i] = expf(x);",
        "float x = 0; for (int k = 0; k < count[i]; ++k) x += n; "
        "b[i] = expf(x);"})
    EXPECT_EQ(specialized(Body), "") << Body;
}

TEST(AssumedArguments, HideTheArraysThatTheirLoopsFill) {
  EXPECT_EQ(specialized(R"(float angles[8], weights[8];
for (int k = 0; k < n; ++k) angles[k] = weights[k] = 0.37f * k;
for (int k = 0; k < n; ++k) a[i] += weights[k] * __sinf(angles[k]);)"),
            "angles");
}

/// For launches with these values of `n`, each as large as the others.
std::vector<std::string> constantsOf(const std::string &Body,
                                     llvm::ArrayRef<int64_t> Values) {
  analysis::Facts Analysis(readBody(Body).Kernels.at(0));
  search::KernelUsage Seen;
  for (int64_t Value : Values)
    ++Seen.Arguments[{{"n", Value}}];
  std::vector<std::string> Variants;
  for (const auto &List : search::findConstants(Analysis, Seen, 64 * 1024))
    for (const plan::Constants &Own : List)
      Variants.push_back(plan::describe(Own));
  return Variants;
}

TEST(SeenArguments, BecomeConstantsIfFewValuesCoverTheRun) {
  const char *Layers = "double h[9]; for (int k = 0; k < n; ++k) h[k] = a[k]; "
                       "b[i] = h[count[i]];";
  EXPECT_THAT(constantsOf(Layers, {3, 5, 5}), ElementsAre("n == 5", "n == 3"));
  EXPECT_THAT(constantsOf(Layers, {1, 2, 3, 4, 5}), IsEmpty());
  EXPECT_THAT(constantsOf("a[i * n] = 1;", {4000}), ElementsAre("n == 4000"));
}

TEST(SeenArguments, StayIfTheyOnlyGuardOrWouldUnrollTooFar) {
  EXPECT_THAT(constantsOf("if (i < n) a[i] = heavy(b[i]);", {100}), IsEmpty());
  EXPECT_THAT(constantsOf("#pragma unroll\n"
                          "for (int k = 0; k < n; ++k) a[i] += b[k];",
                          {100000}),
              IsEmpty());
}

TEST(UsageLog, GivesEachKernelItsShareAndItsArguments) {
  measure::UsageLog Log;
  for (const char *Line :
       {R"({"event":"arguments","kernel":"k","values":"n == -3","threads":5})",
        R"({"event":"arguments","kernel":"k","values":"n == -3","threads":2})",
        R"({"event":"symbol","kernel":"k","symbol":"_Z1k"})",
        R"({"event":"ran","symbol":"_Z1k","nanoseconds":10})",
        R"({"event":"ran","symbol":"library","nanoseconds":60})",
        R"({"event":"ran","symbol":"_Z1k","nanoseconds":10})"})
    EXPECT_TRUE(
        Log.add(*llvm::cantFail(llvm::json::parse(Line)).getAsObject()));
  EXPECT_FALSE(Log.add(llvm::json::Object{{"event", "timed"}}));
  search::KernelUsage Seen = Log.usage().at("k");
  EXPECT_EQ(Seen.Share, 0.25);
  EXPECT_THAT(Seen.Arguments,
              ElementsAre(testing::Pair(plan::Constants{{"n", -3}}, 7)));
}

} // namespace
} // namespace ksplit

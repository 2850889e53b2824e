// Which calls get a summary in place of a copy, and what it keeps.
#include "SplitFixture.h"

namespace ksplit {
namespace {

/// `crowd` reaches `stir` on 1,024 paths. STIR makes a function large, and a
/// call in CALL cannot be expanded.
const std::string Crowd = R"(
#define TWICE(text) text text
#define EIGHT(text) TWICE(TWICE(TWICE(text)))
#define STIR(x) TWICE(EIGHT(x = (x ^ x >> 7) * 33 + 1;))
#define CALL(call) (call)
__device__ int stir(int x) { STIR(x) return x; }
__device__ int stir8(int x) { EIGHT(x = stir(x);) return x; }
__device__ int stir64(int x) { EIGHT(x = stir8(x);) return x; }
__device__ int crowd(int x) { TWICE(EIGHT(x = stir64(x);)) return x; }
)";

size_t copiesOf(const model::Kernel &Model, llvm::StringRef Callee) {
  return llvm::count_if(Model.Calls, [&](const model::Call &Site) {
    return Site.Callee == Callee && Site.SummaryOf == model::None;
  });
}

/// Of a function `f` with the body \p Code, which is called three times.
size_t copiesWith(const std::string &Code) {
  model::Unit Read =
      readBody("n = crowd(n); CALL(f(count, n) + f(count, 1) + f(&i, 2));",
               Crowd + "__device__ int f(int *p, int x) { STIR(x) " + Code +
                   "; return x; }");
  return copiesOf(*Read.Kernels.at(0), "f");
}

SplitOutcome splitCrowded(const std::string &Body, const std::string &Before) {
  return splitBody("count[i] = crowd(n);\n" + Body, Crowd + Before);
}

TEST(Summary, KeepsTheModelSmallAndItsWorkWhole) {
  analysis::Facts All(readBody("count[i] = crowd(n);", Crowd).Kernels.at(0));
  EXPECT_EQ(copiesOf(All.kernel(), "stir"), 1U);
  EXPECT_LT(All.kernel().StatementCount, 300U);
  analysis::Facts One(readBody("count[i] = stir(n);", Crowd).Kernels.at(0));
  EXPECT_NEAR(All.effectsOf(All.kernel().Calls.size() - 1).Cost.Instructions,
              1024 * One.effectsOf(0).Cost.Instructions, 1);
}

TEST(Summary, IsNotMadeWhileCopiesAreFew) {
  model::Unit Read = readBody("count[i] = stir64(n);", Crowd);
  EXPECT_EQ(copiesOf(*Read.Kernels.at(0), "stir"), 64U);
}

TEST(Summary, IsMadeOfPlainLoadsAndStores) {
  EXPECT_EQ(copiesWith("for (int k = 0; k < x; ++k) p[k] += threadIdx.x"), 1U);
}

TEST(Summary, IsNotMadeOfWhatAnAnalysisMustSeeInOrder) {
  for (const char *Code :
       {"__syncthreads()", "atomicAdd(p, 1)", "x = *(volatile int *)p",
        "while (*p) {}", "__shared__ int own; own = x", "x = clock()"})
    EXPECT_EQ(copiesWith(Code), 3U) << Code;
}

TEST(Summary, KeepsVolatileAssembly) {
  analysis::Facts Analysis(readBody("n = crowd(n); CALL(f(1) + f(2));",
                                    Crowd + R"(__device__ int f(int x) {
                 STIR(x) asm volatile("add.s32 %0, %0, 1;" : "+r"(x));
                 return x; })")
                               .Kernels.at(0));
  model::CallId Last = Analysis.kernel().Calls.size() - 1;
  EXPECT_EQ(Analysis.kernel().Calls[Last].SummaryOf, Last - 1);
  EXPECT_TRUE(Analysis.effectsOf(Last).isObservable());
}

TEST(Summary, HidesNoWait) {
  EXPECT_EQ(splitCrowded("b[i] = CALL(f(&i));"
                         "while (CALL(f(count))) __threadfence();",
                         "__device__ int f(int *p) {"
                         "  int x = *p; STIR(x) return x; }")
                .Refusal,
            "spin-wait");
}

TEST(Summary, HidesNoConstantFromAMathFunction) {
  EXPECT_EQ(splitCrowded("b[i] = CALL(f(a[i], n));"
                         "for (int k = 0; k < 4; ++k) {\n"
                         "  a[i] += 1;\n// ksplit: cut\n"
                         "  b[i] += CALL(f(k, count[i])); }",
                         "__device__ float f(float angle, int x) {"
                         "  STIR(x) return __sinf(angle) + x; }")
                .Refusal,
            "approximate");
}

TEST(Summary, LeavesCutsInCalleesWithFewPaths) {
  EXPECT_EQ(splitCrowded("f(count + i, 1); f(count + i, 2);",
                         "__device__ void f(int *p, int x) { STIR(x) *p += x;\n"
                         "// ksplit: cut\n*p *= x; }")
                .Stages,
            3U);
}

TEST(Summary, RefusesACutInACalleeWithManyPaths) {
  std::string Calls;
  for (int Count = 0; Count < 65; ++Count)
    Calls += "f(count + i, n);";
  model::Unit Read =
      readBody("n = crowd(n);" + Calls,
               Crowd + "__device__ void f(int *p, int x) { STIR(x) *p += x; }");
  const model::Kernel &Model = *Read.Kernels.at(0);
  EXPECT_EQ(copiesOf(Model, "f"), 1U);
  EXPECT_EQ(Model.Calls[Model.Calls.back().SummaryOf].Obstacle->Message,
            "'f' cannot be expanded: more than 64 paths of calls lead to it");
}

} // namespace
} // namespace ksplit

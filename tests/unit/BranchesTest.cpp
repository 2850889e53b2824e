#include "analysis/host/Branches.h"
#include "SplitFixture.h"
#include "analysis/host/Simplify.h"
#include "search/cost/Invariants.h"
#include "search/cost/Scenarios.h"

namespace ksplit {
namespace {
using analysis::Arm;
using analysis::HostExpr;
using testing::ElementsAre;
using testing::IsEmpty;

/// The kernel's arms that have statements. Its parameters are those of
/// readBody, or else \p Parameters.
struct Branched {
  explicit Branched(const std::string &Body, const std::string &Before = "",
                    const std::string &Parameters = "")
      : Read(Parameters.empty()
                 ? readBody(Body, Before)
                 : readBody("", Before + "\n__global__ void own(double *a, " +
                                    Parameters + ") {\n" + Body + "\n}")),
        Analysis(Read.Kernels.at(0)),
        Arms(findBranches(Analysis, nullptr, /*WithObstacles=*/false)) {}

  std::string textOf(const HostExpr &Test) const {
    return analysis::HostText{Analysis.kernel()}.ofTest(simplify(Test));
  }
  std::vector<std::string> tests() const {
    std::vector<std::string> All;
    for (const Arm &Taken : Arms)
      if (Taken.First != model::None)
        All.push_back(textOf(Taken.Runs));
    return All;
  }
  bool isLikely(const HostExpr &Test) const {
    return mayHold(
        HostExpr::allOf({Test, usualArguments(Analysis.kernel(), Arms)}));
  }

  model::Unit Read;
  analysis::Facts Analysis;
  std::vector<Arm> Arms;
};

TEST(Branches, FollowGettersToTheirMembers) {
  EXPECT_THAT(Branched("if (o.isOn()) *a = 1;\nif (o.size() > 2) *a = 2;",
                       "struct O { bool on;\n"
                       "__device__ bool isOn() const { return on; }\n"
                       "__device__ const int &size() const { return n; }\n"
                       "private: int n; };",
                       "O o")
                  .tests(),
              ElementsAre("o.on", "ksplit2::memberOf<int32_t>(o, 4) > 2"));
}

TEST(Branches, FollowEachReturnOfACallee) {
  EXPECT_EQ(Branched("if (isOdd(n)) a[i] = 1;",
                     "__device__ bool isOdd(int n) {\n"
                     "if (n == 1) return true;\nreturn n == 3; }")
                .tests()
                .back(),
            "n == 1 || n == 3");
}

TEST(Branches, WhatFollowsAnExitIsAnArm) {
  EXPECT_THAT(Branched("if (n < 2) return;\na[i] = 1;").tests(),
              ElementsAre("n < 2", "n >= 2"));
  EXPECT_THAT(
      Branched("if (n < 2) { if (a[i] > 0) return; }\na[i] = 1;").tests(),
      ElementsAre("n < 2"));
  EXPECT_THAT(
      Branched("for (;;) { if (n < 2) break; a[i] = 1; }\nb[i] = 1;").tests(),
      ElementsAre("n < 2", "n >= 2"));
  EXPECT_THAT(Branched("if (a[i] > 0) goto end;\nif (n < 2) return;\n"
                       "end: a[i] = 1;\nb[i] = 2;")
                  .tests(),
              IsEmpty());
}

TEST(Branches, APartOfATestBoundsOnlyOneArm) {
  EXPECT_THAT(
      Branched("if (n == 1 && a[i] > 0) a[i] = 1; else a[i] = 2;").tests(),
      ElementsAre("n == 1"));
  EXPECT_THAT(
      Branched("if (n == 1 || a[i] > 0) a[i] = 1; else a[i] = 2;").tests(),
      ElementsAre("n != 1"));
}

TEST(Branches, BothArmsMayRunForANaNOrASubnormal) {
  EXPECT_THAT(
      Branched("if (x > 0.5) *a = 1; else *a = 2;", "", "float x").tests(),
      ElementsAre("!ksplit2::isPlain(x) || x > 0.5",
                  "!ksplit2::isPlain(x) || !(x > 0.5)"));
}

TEST(Branches, TheHostRoundsNothing) {
  for (const char *Test : {"x * 3 > 1", "float(x) > 1", "int(x) > 1", "-x > 1",
                           "x > 1e-320", "x > n"})
    EXPECT_THAT(Branched(std::string("if (") + Test + ") *a = 1;", "",
                         "double x, int n")
                    .tests(),
                IsEmpty())
        << Test;
}

TEST(Branches, AMemberThatChangesSelectsNothing) {
  EXPECT_THAT(Branched("if (*a > 0) o.flip();\nif (o.isOn()) *a = 1;",
                       "class O { bool on; public:\n"
                       "__device__ bool isOn() const { return on; }\n"
                       "__device__ void flip() { on = !on; } };",
                       "O o")
                  .tests(),
              IsEmpty());
}

TEST(Branches, WhatAConstantRulesOutCostsNothing) {
  const char *Callee = "__device__ double f(double x, int order) {\n"
                       "if (order < 5) return x;\nreturn heavy(x); }";
  auto CostOf = [&](const char *Body) {
    return Branched(Body, Callee).Analysis.effects().Cost.Instructions;
  };
  EXPECT_GT(CostOf("a[i] = f(a[i], 5);"), 99);
  EXPECT_LT(CostOf("a[i] = f(a[i], 4);"), 20);
  EXPECT_LT(CostOf("if (a[i] > 0 && false) a[i] = heavy(a[i]);"), 20);
  EXPECT_LT(CostOf("switch (2) { case 1: a[i] = heavy(a[i]); }"), 20);
}

TEST(Branches, AnEnumerationLikelyHasAnEnumeratorUnlessItHoldsFlags) {
  const char *Type = "enum E { One = 1, Two = 2 };";
  Branched Kinds("if (e == One) *a = 1; else if (e != Two) *a = 2;", Type,
                 "E e");
  EXPECT_TRUE(Kinds.isLikely(Kinds.Arms.at(1).Runs));
  EXPECT_FALSE(Kinds.isLikely(Kinds.Arms.at(2).Runs));
  Branched Flags("if (e == 0) *a = 1; else if (e & Two) *a = 2;", Type, "E e");
  EXPECT_TRUE(Flags.isLikely(Flags.Arms.at(0).Runs));
}

TEST(Scenarios, ALadderHasOneForEachRung) {
  for (const char *Type : {"int x", "double x"}) {
    Branched Ladder("if (x > 1) *a = heavy(*a);\nif (x > 2) *a = heavy(*a);\n"
                    "if (x > 3) *a = heavy(*a);",
                    "", Type);
    std::vector<size_t> Counts;
    for (const search::Scenario &Launch : search::findScenarios(
             Ladder.Analysis, search::sizeableOf(Ladder.Analysis, Ladder.Arms),
             Ladder.Arms))
      Counts.push_back(Launch.LeftOut.size());
    EXPECT_THAT(Counts, ElementsAre(3, 2, 1)) << Type;
  }
}

TEST(Invariants, AreWhatNoEarlierIterationBearsOn) {
  Branched Loop("double x = a[i], sum = 0;\nfor (int k = 0; k < n; ++k) {\n"
                "double square = x * x;\nsum += square * k;\n}\nb[i] = sum;");
  const model::Statement &For = Loop.Analysis.kernel().Body.Children.at(2);
  EXPECT_THAT(search::invariantsOf(Loop.Analysis, For),
              ElementsAre(For.Children[2].Children[0].Id));
}

} // namespace
} // namespace ksplit

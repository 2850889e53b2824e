#include "analysis/host/HostText.h"
#include "analysis/host/Simplify.h"
#include <gmock/gmock.h>
#include <random>

namespace ksplit::analysis {
namespace {

HostExpr argument(int64_t Which) {
  return HostExpr::leaf(HostExpr::Sort::Argument, Which);
}

HostExpr compare(int64_t Which, const char *Operator, int64_t Bound) {
  return HostExpr::apply(Operator, {argument(Which), HostExpr::integer(Bound)});
}

std::string textOf(const HostExpr &Value) {
  model::Kernel Kernel;
  Kernel.Variables = {{"mode"}, {"n"}};
  Kernel.Places = {{.Owner = 0, .Path = ""}, {.Owner = 1, .Path = ""}};
  return HostText{Kernel}.ofTest(Value);
}

TEST(HostExpr, DropsWhatTheOtherTestsImply) {
  HostExpr OneOrTwo =
      HostExpr::anyOf({compare(0, "==", 1), compare(0, "==", 2)});
  EXPECT_EQ(textOf(simplify(HostExpr::allOf({OneOrTwo, compare(0, "==", 2)}))),
            "mode == 2");
  EXPECT_EQ(textOf(simplify(compare(0, "!=", 2), compare(0, "<", 2))), "true");
  EXPECT_EQ(textOf(simplify(HostExpr::allOf({argument(1), !argument(1)}))),
            "false");
  EXPECT_EQ(textOf(simplify(HostExpr::allOf({OneOrTwo, compare(1, ">", 2)}))),
            "(mode == 1 || mode == 2) && n > 2");
}

TEST(HostExpr, AnUnsignedBoundPastInt64IsNotOrdered) {
  HostExpr Huge = HostExpr::integer(-2);
  Huge.Type = {64, false};
  EXPECT_TRUE(mayHold(HostExpr::allOf(
      {compare(0, ">", 5), HostExpr::apply("<", {argument(0), Huge})})));
}

TEST(HostExpr, KeepsTheParenthesesThatMatter) {
  auto Of = [](const char *Operator, const HostExpr &Left,
               const HostExpr &Right) {
    return HostExpr::apply(Operator, {Left, Right});
  };
  HostExpr Difference = Of("-", argument(0), argument(1));
  EXPECT_EQ(textOf(Of("-", Difference, Difference)), "mode - n - (mode - n)");
  EXPECT_EQ(textOf(Of("*", Difference, argument(1))), "(mode - n) * n");
  EXPECT_EQ(textOf(Of("==", compare(0, "&", 4), Difference)),
            "(mode & 4) == mode - n");
  EXPECT_EQ(textOf(Of("<<", Difference, argument(1))), "(mode - n) << n");
  EXPECT_EQ(textOf(!compare(0, "&", 4)), "!(mode & 4)");
}

bool evaluate(const HostExpr &Test, const std::array<int64_t, 2> &Arguments) {
  auto Holds = [&](const HostExpr &Part) { return evaluate(Part, Arguments); };
  auto ValueOf = [&](const HostExpr &Leaf) {
    return Leaf.Kind == HostExpr::Sort::Argument ? Arguments[Leaf.Value]
                                                 : Leaf.Value;
  };
  if (Test.Kind != HostExpr::Sort::Operator)
    return ValueOf(Test) != 0;
  if (Test.is("&&") || Test.is("||"))
    return Test.is("&&") ? llvm::all_of(Test.Operands, Holds)
                         : llvm::any_of(Test.Operands, Holds);
  if (Test.is("!"))
    return !Holds(Test.Operands[0]);
  int64_t Left = ValueOf(Test.Operands[0]);
  int64_t Right = ValueOf(Test.Operands[1]);
  return std::map<std::string, bool>{
      {"==", Left == Right}, {"!=", Left != Right}, {"<", Left < Right},
      {"<=", Left <= Right}, {">", Left > Right},   {">=", Left >= Right}}
      .at(Test.Name);
}

HostExpr randomTest(std::mt19937 &Dice, unsigned Depth) {
  auto Below = [&](unsigned Count) {
    return static_cast<int64_t>(Dice() % Count);
  };
  if (Depth > 0 && Below(4) != 0) {
    HostExpr Left = randomTest(Dice, Depth - 1);
    HostExpr Right = randomTest(Dice, Depth - 1);
    return Below(2) ? HostExpr::allOf({Left, Right})
                    : !HostExpr::allOf({Left, Right});
  }
  if (Below(6) == 0)
    return argument(Below(2));
  std::vector Sides = {argument(Below(2)), Below(5)
                                               ? HostExpr::integer(Below(4) - 1)
                                               : argument(Below(2))};
  std::swap(Sides[0], Sides[Below(2)]);
  return HostExpr::apply(std::array{"==", "!=", "<", "<=", ">", ">="}[Below(6)],
                         Sides);
}

TEST(HostExpr, SimplifyingChangesNoAnswer) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the same cases each time.
  std::mt19937 Dice(1);
  unsigned Shortened = 0;
  for (int Trial = 0; Trial < 500; ++Trial) {
    HostExpr Test = randomTest(Dice, 3);
    HostExpr Premise = randomTest(Dice, 1);
    HostExpr Simple = simplify(Test, Premise);
    Shortened += Simple != Test;
    for (int64_t Pair = 0; Pair < 64; ++Pair) {
      std::array<int64_t, 2> Arguments = {Pair / 8 - 3, Pair % 8 - 3};
      ASSERT_TRUE(!evaluate(Premise, Arguments) ||
                  evaluate(Simple, Arguments) == evaluate(Test, Arguments))
          << textOf(Test) << " became " << textOf(Simple);
    }
  }
  EXPECT_GT(Shortened, 250U);
}

} // namespace
} // namespace ksplit::analysis

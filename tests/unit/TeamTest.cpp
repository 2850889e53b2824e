#include "SplitFixture.h"
#include "analysis/loops/Races.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit {
namespace {

struct TeamOutcome {
  /// The statements that run in order, with `_` for each term that does not.
  std::vector<std::string> InOrder;
  std::vector<std::string> OwnedArrays;
  std::vector<std::string> Checks;
  std::string Dependence;
  std::string Refusal;
  std::vector<std::string> KeptArrays;
  bool HasList = false;
  bool IsInStep = false;
};

void listStatements(const program::Team &Team, const analysis::Node &Part,
                    std::vector<std::string> &Texts) {
  using Sort = program::TeamStep::Sort;
  const program::TeamStep *Step =
      Part.Part == analysis::Role::OfMapping ? &Team.Steps[Part.Tag] : nullptr;
  if (!Part.Source || Part.IsRearranged) {
    for (const analysis::Node &Child : Part.Children)
      listStatements(Team, Child, Texts);
    if (!Step || Step->Kind != Sort::WithTerms)
      return;
  }
  std::string Text = Part.Source->Text;
  if (Step)
    for (unsigned Number : llvm::reverse(Step->Terms)) {
      const model::Term &Taken = Part.Source->Terms[Number - 1];
      Text.replace(Taken.TextOffset, Taken.TextLength, "_");
    }
  if (!Text.empty())
    Texts.push_back(Text);
}

/// Shares the loops over `j`, and describes the first.
TeamOutcome shareLoop(const std::string &Body, const std::string &Before = "",
                      unsigned ListBytes = 0) {
  model::Unit Read = readBody(Body, Before);
  analysis::Facts Analysis(Read.Kernels.at(0));
  plan::Variant Wanted;
  Wanted.Settings.Team.Lanes = 8;
  Wanted.Settings.Team.ListBytes = ListBytes;
  model::forEachStatement(Analysis.kernel(), [&](const model::Statement &Next) {
    if (llvm::StringRef(Next.Header).contains("j ="))
      Wanted.Settings.Team.Loops.insert(Next.Id);
  });
  auto Built = program::buildProgram(Analysis, {}, {{Wanted}});
  if (!Built)
    return {.Refusal = toDiagnostic(Built.takeError()).Message};
  TeamOutcome Result;
  const program::Stage &Stage = *Built->stages().at(0);
  forEachNode(Stage.Body, [&](const analysis::Node &Part) {
    if (Part.Part == analysis::Role::OfMapping &&
        Stage.Team.Steps[Part.Tag].Kind == program::TeamStep::Sort::Round)
      listStatements(Stage.Team, Part.Children[1], Result.InOrder);
  });
  const program::SharedLoop &Loop = Stage.Team.Loops.at(0);
  for (const analysis::OwnCells &Cells : Loop.Owned) {
    Result.OwnedArrays.push_back(
        analysis::argumentText(Analysis.kernel(), Cells.Place));
    if (Cells.StaysInLane)
      Result.KeptArrays.push_back(Result.OwnedArrays.back());
  }
  Result.HasList = Loop.HasList;
  Result.IsInStep = Stage.Team.IsInStep;
  for (const analysis::Precondition &Needed :
       preconditionsOf(Analysis, Built->Variants.front().Checks))
    Result.Checks.push_back(analysis::HostText{Analysis.kernel()}.of(Needed));
  Result.Dependence = Loop.Dependence ? Loop.Dependence->Message : "";
  return Result;
}

TeamOutcome shareBody(const std::string &Iteration, unsigned ListBytes = 0) {
  return shareLoop("double s = 0, t = 0, own[8] = {}, few[3] = {};\n"
                   "for (int j = 0; j < 8; ++j) {\n" +
                       Iteration +
                       "\n}\n"
                       "b[i] = s + own[n] + b[i];",
                   "struct Cell { double value; int hits; };", ListBytes);
}

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Team, KeepsAProductBesideItsSum) {
  EXPECT_THAT(shareBody("s += a[j] * heavy(a[i]);").InOrder,
              ElementsAre("s += _ * _;"));
  EXPECT_THAT(shareBody("s -= a[j] * a[i] + heavy(a[i]);").InOrder,
              ElementsAre("s -= _;"));
  EXPECT_THAT(shareBody("double p = a[j] * heavy(a[i]); s += p;").InOrder,
              ElementsAre("double p = _ * _;", "s += p;"));
}

TEST(Team, SharesTheIndependentPartOfARecurrence) {
  TeamOutcome Result = shareBody("s = sqrt(s + heavy(a[j]));");
  EXPECT_THAT(Result.InOrder, ElementsAre("s = sqrt(s + _);"));
  EXPECT_EQ(Result.Dependence,
            "this may read 's' as an earlier iteration left it");
  EXPECT_THAT(shareBody("s = heavy(s + j);").InOrder,
              ElementsAre("s = heavy(s + j);"));
}

TEST(Team, OrdersWhatFollowsAnOrderedJump) {
  EXPECT_THAT(shareBody("if (s > 3) continue; own[j] = a[j]; s += 1;").InOrder,
              ElementsAre("if (s > 3) continue;", "own[j] = _;", "s += 1;"));
}

TEST(Team, TakesAVariableThatEachIterationSetsFirstAsItsOwn) {
  EXPECT_THAT(shareBody("t = a[j]; own[j] = heavy(t);").InOrder, IsEmpty());
  EXPECT_THAT(shareBody("if (a[j] > 0) t = a[j]; own[j] = t;").InOrder,
              ElementsAre("t = _;", "own[j] = t;"));
  const std::string Use = " few[k] = a[j + k]; own[j] = few[n];";
  EXPECT_THAT(shareBody("for (int k = 0; k < 3; ++k)" + Use).InOrder,
              IsEmpty());
  EXPECT_THAT(shareBody("for (int k = 0; k < 2; ++k)" + Use).InOrder,
              ElementsAre("few[k] = _;", "own[j] = few[n];"));
}

TEST(Team, GivesAnIterationOnlyItsOwnElements) {
  EXPECT_THAT(shareBody("own[j] += a[j];").OwnedArrays, ElementsAre("own"));
  EXPECT_THAT(shareBody("own[7 - j] = a[j];").OwnedArrays, ElementsAre("own"));
  for (const char *Meets :
       {"own[j / 2] += a[j];", "if (j) own[j] = own[j - 1] + a[j];",
        "own[j] = own[7 - j] + a[j];", "own[j] = own[0] + a[j];"})
    EXPECT_THAT(shareBody(Meets).OwnedArrays, IsEmpty()) << Meets;
}

TEST(Team, StoresAheadOnlyWhereNoOtherIterationCanTouch) {
  for (const char *Apart :
       {"a[8 * i + j] += 1;", "a[8u * i + j] += 1;", "a[2 * j] = a[2 * j + 1];",
        "a[j] = a[j + 8];", "atomicAdd(&a[j], 1.0);",
        "Cell *c = (Cell *)a; c[j].value = c[count[j]].hits;"})
    EXPECT_THAT(shareBody(Apart).InOrder, IsEmpty()) << Apart;
  for (const char *Meets :
       {"a[j] = a[j + 7];", "a[j + 1] = a[j];", "a[j / 2] += 1;", "a[i] += j;",
        "a[count[j]] = j;", "atomicAdd(&a[i], 1.0);"}) {
    TeamOutcome Result = shareBody(Meets);
    EXPECT_THAT(Result.InOrder, testing::SizeIs(1)) << Meets;
    EXPECT_THAT(Result.Dependence, HasSubstr("writes in another iteration"));
  }
}

TEST(Team, ListsTheTermsOfALongInnerLoop) {
  const std::string Sum = "for (int k = 0; k < n; ++k) s += heavy(a[j + k]);";
  EXPECT_THAT(shareBody(Sum).InOrder, ElementsAre(Sum));
  EXPECT_THAT(shareBody(Sum, 64).InOrder, ElementsAre("s += _;"));
  // An entry could not say whether the second statement ran.
  EXPECT_FALSE(shareBody("for (int k = 0; k < n; ++k) { s += a[k]; if (a[k] > "
                         "1) continue; s *= a[j]; }",
                         64)
                   .HasList);
}

TEST(Team, KeepsAnIterationWithAListRepeatable) {
  const std::string Sum = "for (int k = 0; k < n; ++k) s += count[j + k];";
  EXPECT_THAT(shareBody("a[j] += 1; " + Sum, 64).InOrder,
              ElementsAre("s += _;"));
  EXPECT_THAT(shareBody("t = a[j]; a[j] = 1; s += t; " + Sum, 64).InOrder,
              ElementsAre("t = a[j];", "a[j] = 1;", "s += t;", "s += _;"));
  EXPECT_THAT(shareBody("own[j] += a[j]; " + Sum, 64).OwnedArrays, IsEmpty());
}

TEST(Team, KeepsAnElementInItsLaneOnlyIfNoOtherReadsIt) {
  auto KeptWith = [](const std::string &Rest) {
    return shareLoop("double own[9] = {}; for (int j = 0; j < 8; ++j) own[j] = "
                     "a[j];" +
                     Rest)
        .KeptArrays;
  };
  EXPECT_THAT(KeptWith("for (int j = 0; j < 8; ++j) b[j] = own[j];"),
              ElementsAre("own"));
  for (const char *Rest :
       {"for (int j = 0; j < 8; ++j) b[j] = own[7 - j];",
        "for (int j = 1; j < 8; ++j) b[j] = own[j];",
        "for (int j = 0; j < 9; ++j) b[j] = own[j];",
        "for (int j = 0; j < 8; ++j) if (b[0] > 0) b[0] = own[j];",
        "b[i] = own[2];"})
    EXPECT_THAT(KeptWith(Rest), IsEmpty()) << Rest;
}

TEST(Team, KeepsStepOnlyIfAllTeamsComeToTheSameExchanges) {
  const std::string Loop = " for (int j = 0; j < n; ++j) b[j] = a[j];";
  for (const char *Start :
       {"", "if (i > n) return;", "if (i < n)", "for (int k = 0; k < n; ++k)"})
    EXPECT_TRUE(shareLoop(Start + Loop).IsInStep) << Start;
  for (const char *Start :
       {"n += i;", "for (int k = 0; k < i; ++k)", "for (int k = i; k < n; ++k)",
        "if (i < n) a[i] = 1; else",
        "for (int k = 0; k < n; ++k) if (count[k] > i)"})
    EXPECT_FALSE(shareLoop(Start + Loop).IsInStep) << Start;
  EXPECT_FALSE(
      shareLoop("for (int k = 0; k < n; ++k) { if (count[k] > i) continue;" +
                Loop + "}")
          .IsInStep);
  EXPECT_FALSE(shareLoop("if (i < n)" + Loop + " count[i] = 1;").IsInStep);
}

TEST(Team, SeesWhichMembersAtomicsChange) {
  auto MayRace = [](const std::string &Load) {
    model::Unit Read = readBody("Cell *c = (Cell *)a; " + Load +
                                    " atomicAdd(&c[count[i]].hits, 1);",
                                "struct Cell { double value; int hits; };");
    analysis::Facts Analysis(Read.Kernels.at(0));
    return analysis::mayLoadWhatAtomicsChange(Analysis);
  };
  EXPECT_FALSE(MayRace("b[i] = c[i].value;"));
  EXPECT_FALSE(MayRace("const Cell own = c[i]; b[i] = own.value;"));
  EXPECT_TRUE(MayRace("b[i] = c[i].hits;"));
  EXPECT_TRUE(MayRace("const Cell own = c[i]; b[i] = own.hits;"));
  EXPECT_TRUE(MayRace("b[i] = a[i];"));
}

TEST(Team, LeavesToTheWrapperWhatOnlyTheLaunchKnows) {
  EXPECT_THAT(shareBody("a[j * n + i] += 1;").Checks,
              ElementsAre("requireNonZero(Range(n))"));
  EXPECT_THAT(shareBody("a[8 * i + j] = count[j];").Checks,
              ElementsAre(HasSubstr("requireApart({a, ")));
}

TEST(Team, OrdersAnAtomicWhoseResultIsUsed) {
  EXPECT_THAT(shareBody("own[j] = atomicAdd(&count[j], 1);").InOrder,
              ElementsAre("own[j] = atomicAdd(&count[j], 1);"));
}

TEST(Team, RefusesALoopWhoseIterationsAreNotKnownAtItsStart) {
  for (auto [Loop, Why] : std::initializer_list<std::array<const char *, 2>>{
           {"for (int j = 0; j < n; ++j) if (a[j] < 0) break; else b[j] = 1;",
            "a thread may leave it early"},
           {"for (int j = 1; j < n; j *= 2) b[j] = 1;", "no integer counter"},
           {"for (int j = 0; j < n; ++j) b[j++] = 1;", "no integer counter"},
           {"for (int j = 0; j < n; ++j) b[j] = --n;", "stays the same"},
           {"for (int j = 0; j < count[0]; ++j) count[j] = 1;",
            "stays the same"},
           {"for (int j = 0; count[j] != 0; ++j) b[j] = 1;", "stays the same"}})
    EXPECT_THAT(shareLoop(Loop).Refusal, HasSubstr(Why)) << Loop;
}

TEST(Team, RefusesAKernelWhoseLanesCouldDisagree) {
  for (auto [Start, Why] : std::initializer_list<std::array<const char *, 2>>{
           {"__syncthreads();", "barriers"},
           {"n = *(volatile int *)count;", "volatile"},
           {"n += clock();", "a clock"},
           {"if (atomicAdd(count, 1) > 3) return;", "only one lane may run"}})
    EXPECT_THAT(shareLoop(std::string(Start) +
                          "for (int j = 0; j < n; ++j) b[j] = a[j];")
                    .Refusal,
                HasSubstr(Why))
        << Start;
}

TEST(Team, RefusesAnObjectThatIsDestroyedAfterTheHandover) {
  EXPECT_THAT(shareLoop("for (int j = 0; j < n; ++j) { Guard guard{a[j]}; b[j] "
                        "= guard.held; }",
                        "__device__ float last; struct Guard { float held; "
                        "__device__ ~Guard() { last = held; } };")
                  .Refusal,
              HasSubstr("destructor"));
}

TEST(Team, RefusesToTakeAConstantFromAMathFunction) {
  EXPECT_THAT(shareBody("own[j] = a[j] * __sinf(0.3f * j);").Refusal,
              HasSubstr("to another last bit"));
  EXPECT_THAT(shareBody("own[j] = __sinf(a[j] * j);").Refusal, IsEmpty());
}

} // namespace
} // namespace ksplit

#include "SplitFixture.h"

namespace ksplit {
namespace {
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

/// A loop with this header, and a cut between two stores.
SplitOutcome splitLoop(const std::string &Header,
                       const std::string &More = "") {
  return splitBody(Header + "{ a[i] += k;\n// ksplit: cut\nb[i] += 1;" + More +
                   "}");
}

TEST(Loops, CountersGiveTheHostABound) {
  EXPECT_THAT(splitLoop("for (int k = 2; k <= n; k += 3)").Trips,
              ElementsAre("ksplit2::tripsUp({Range(2), Range(n) + 1, Range(3), "
                          "Range(-2147483647, 2147483647)})"));
  EXPECT_THAT(splitLoop("for (unsigned char k = 9; n < k; --k)").Trips,
              ElementsAre("ksplit2::tripsDown({Range(9), Range(n), "
                          "Range(1), Range(0, 255)})"));
  EXPECT_THAT(
      splitLoop("for (int k = i; k < n; k += gridDim.x * blockDim.x)").Trips,
      ElementsAre(HasSubstr("Range::below(launch.grid.x)")));
}

TEST(Loops, EachThreadsOwnShareCountsOnce) {
  EXPECT_THAT(splitLoop("for (int k = 4 * i; k < 4 * i + 4; ++k)").Trips,
              ElementsAre(testing::EndsWith("}, Range(4))")));
}

TEST(Loops, NoRoundsRunIfTheArgumentsGoAroundTheLoop) {
  EXPECT_THAT(splitLoop("if (i >= n || n == 7) return; if (count) for (int k = "
                        "0; k < n; ++k)")
                  .Trips,
              ElementsAre(testing::StartsWith("count && n != 7 ? ")));
}

TEST(Loops, AnyOtherLoopIsFinishedByAStage) {
  const std::pair<const char *, const char *> Loops[] = {
      {"for (int k = 0; k < count[i]; ++k)", ""},
      {"if (count[i]) for (int k = 0; k < n; ++k)", ""},
      {"for (int k = 0; k != n; ++k)", ""},
      {"for (int k = 1; k < n; k *= 2)", ""},
      {"for (int k = 0; k < n; --k)", ""},
      {"for (int k = 0; k < n; ++k)", "if (b[i] > 5) break;"},
      {"for (int k = 0; k < n; ++k)", "if (b[i] > 5) return;"},
      {"for (int k = 0; k < n; ++k)", "if (b[i] > 5) --k;"},
      {"for (int k = 0; k < n; ++k)", "++n;"},
      {"for (int k = 0; k < n;)", "if (b[i] < 5) continue; ++k;"}};
  for (auto [Header, More] : Loops) {
    SplitOutcome Made = splitLoop(Header, More);
    EXPECT_THAT(Made.Trips, IsEmpty()) << Header << More;
    EXPECT_EQ(Made.Stages, 3U) << Header << More;
  }
}

TEST(Loops, OnlyWhatTheLoopChangesIsCarried) {
  EXPECT_THAT(splitBody(R"(
    double sum = 0, scale = 2.0 * n;
    for (int k = 0; k < n; ++k) {
      double step = heavy(k);
      a[i] += step;
      // ksplit: cut
      sum += scale;
    }
    b[i] = sum;)")
                  .Fields,
              UnorderedElementsAre("sum", "k"));
}

TEST(Loops, ALoadFromBeforeTheLoopIsCarriedIfTheLoopOverwritesIt) {
  EXPECT_THAT(splitBody(R"(
    double first = a[i];
    for (int k = 0; k < n; ++k) {
      b[i] += 1;
      // ksplit: cut
      a[i] += first;
    })")
                  .Fields,
              UnorderedElementsAre("first", "k"));
}

TEST(Loops, ACutOnTheWayOutNeedsNoRounds) {
  EXPECT_EQ(splitBody(R"(
    while (true)
      if (++count[i] > n) {
        // ksplit: cut
        a[i] = 1;
        break;
      })")
                .Stages,
            2U);
}

} // namespace
} // namespace ksplit

// Which values cross a cut in the frame, and which are made again.
#include "SplitFixture.h"

namespace ksplit {
namespace {
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

#define CUT "\n// ksplit: cut\n"

TEST(Crossing, RecomputesIndicesAndGuards) {
  SplitOutcome Made = splitBody(
      "if (i >= n) return; int j = 2 * i + 1; double x = heavy(a[j]);" CUT
      "b[j] = x;");
  EXPECT_THAT(Made.Fields, ElementsAre("x"));
  EXPECT_FALSE(Made.Records);
  EXPECT_THAT(Made.Checks, IsEmpty());
}

TEST(Crossing, CarriesOnlyLiveMembers) {
  EXPECT_THAT(
      splitBody("struct { double u, v, w; } unnamed = {1, 2, 3}; P "
                "p{heavy(a[i]), heavy(b[i])}; a[i] = p.u + p.v + unnamed.w;" CUT
                "b[i] = p.v;",
                "struct P { double u, v; };")
          .Fields,
      ElementsAre("p.v"));
}

TEST(Crossing, AnAssignmentKills) {
  SplitOutcome Made = splitBody("double x = heavy(a[i]); a[i] = x;" CUT
                                "x = heavy(b[i]); b[i] = x;");
  EXPECT_EQ(Made.Stages, 2U);
  EXPECT_THAT(Made.Fields, IsEmpty());
}

TEST(Crossing, AnAssignmentOnOnePathDoesNot) {
  EXPECT_THAT(splitBody("double x = heavy(a[i]); a[i] = x;" CUT
                        "if (n) x = 1; b[i] = x;")
                  .Fields,
              ElementsAre("x"));
}

std::vector<std::string> carriedBefore(const std::string &Stores) {
  return splitBody(
             "double e[2] = {heavy(a[i]), heavy(b[i])}; a[i] = e[n & 1];" CUT +
             Stores + " b[i] = e[n & 1];")
      .Fields;
}

TEST(Crossing, StoresToAllElementsKill) {
  EXPECT_THAT(carriedBefore("e[1] = b[i]; e[0] = 2;"), IsEmpty());
}

TEST(Crossing, StoresThatLeaveAnElementDoNot) {
  for (const char *Stores :
       {"e[0] = 1; e[0] = 2;", "e[0] = 1; e[1] += 2;", "e[0] = e[1]; e[1] = 2;",
        "e[0] = 1; if (n) e[1] = 2;", "e[0] = 1; e[n & 1] = 2;",
        "e[0] = 1; a[i] = e[n & 1]; e[1] = 2;",
        "double *p = e + 1; e[0] = 1; a[i] = *p; e[1] = 2;",
        "do { e[0] = 1; if (n) break; e[1] = 2; } while (0);"})
    EXPECT_THAT(carriedBefore(Stores), ElementsAre("e")) << Stores;
}

TEST(Crossing, LoadsAgainIfTheArgumentsAreApart) {
  SplitOutcome Made =
      splitBody("double x = a[i]; b[i] = heavy(x);" CUT "b[i] += x;");
  EXPECT_THAT(Made.Fields, IsEmpty());
  EXPECT_THAT(Made.Checks,
              ElementsAre("requireApart({a, Range(0, 7)}, {b, Range(0, 7)})"));
}

TEST(Crossing, CarriesALoadThatTooManyStoresFollow) {
  auto FieldsAfter = [](int Stores) {
    std::string Body = "double x = a[4096 * i], y = heavy(x);";
    for (int Index = 1; Index <= Stores; ++Index)
      Body += "a[4096 * i + " + std::to_string(Index) + "] = y;";
    return splitBody(Body + CUT "b[i] = x;").Fields;
  };
  EXPECT_THAT(FieldsAfter(1990), IsEmpty());
  EXPECT_THAT(FieldsAfter(2010), ElementsAre("x"));
}

TEST(Crossing, LoadsAgainIfTheStrideIsNotZero) {
  for (std::string Index : {"i", "unsigned(i)", "size_t(i)"}) {
    SplitOutcome Made = splitBody(
        "auto j = " + Index +
        "; double x = a[j]; a[j + 2 * n] = heavy(x);" CUT "b[i] = x;");
    EXPECT_THAT(Made.Fields, IsEmpty()) << Index;
    EXPECT_THAT(Made.Checks, ElementsAre(HasSubstr("requireNonZero(")))
        << Index;
  }
}

TEST(Crossing, CarriesWhatWasOverwritten) {
  EXPECT_THAT(
      splitBody("double x = a[i]; a[i] = heavy(x);" CUT "b[i] = x;").Fields,
      ElementsAre("x"));
}

TEST(Crossing, CarriesWhatAnUnknownIndexMayOverwrite) {
  EXPECT_THAT(
      splitBody("double x = a[i]; a[count[i]] = heavy(x);" CUT "b[i] = x;")
          .Fields,
      ElementsAre("x"));
}

TEST(Crossing, CarriesWhatANeighbourMayOverwriteAfterABarrier) {
  EXPECT_THAT(splitBody("double x = a[i + 1]; __syncthreads(); a[i] = 0;" CUT
                        "b[i] = x;")
                  .Fields,
              ElementsAre("x"));
}

TEST(Crossing, CarriesTheResultOfAnAtomic) {
  EXPECT_THAT(
      splitBody("int slot = atomicAdd(count, 1);" CUT "b[slot] = i;").Fields,
      ElementsAre("slot"));
}

TEST(Crossing, MovesPureWorkToItsUse) {
  EXPECT_THAT(splitBody("double x = heavy(a[i]); a[i] = 0; double u = x + 1, v "
                        "= x - 2, w = u * v;" CUT "b[i] = u + v + w;")
                  .Fields,
              ElementsAre("x"));
}

TEST(Crossing, KeepsTheWorkOfAStageWithNoStore) {
  SplitOutcome Made = splitBody("float x = sinf(i);" CUT "b[i] = x;");
  EXPECT_EQ(Made.Stages, 2U);
  EXPECT_THAT(Made.Fields, ElementsAre("x"));
}

TEST(Crossing, ConstantsStayConstants) {
  EXPECT_THAT(splitBody("P p{0.5f, heavy(a[i])}; a[i] = 0;" CUT
                        "b[i] = __sinf(p.angle) + p.value;",
                        "struct P { float angle; double value; };")
                  .Fields,
              ElementsAre("p.value"));
}

TEST(Crossing, RefusesAConstantThatWouldStopBeingOne) {
  EXPECT_EQ(splitBody("float x[2] = {0.5f, float(heavy(a[i]))}; a[i] = 0;" CUT
                      "b[i] = __sinf(x[0]) + x[1];")
                .Refusal,
            "approximate");
}

TEST(Crossing, RefusesThatAlsoForALibraryRoutine) {
  EXPECT_EQ(splitBody("float x[2] = {0.5f, float(heavy(a[i]))}; a[i] = 0;" CUT
                      "b[i] = expf(x[0]) + x[1];")
                .Refusal,
            "approximate");
}

TEST(Crossing, ALocalIsLiveWhileAPointerToItIs) {
  EXPECT_THAT(splitBody("double x[2] = {heavy(a[i]), b[i]}; double *p = x + "
                        "atomicAdd(count, 0) % 2; a[i] = 0;" CUT "b[i] = *p;")
                  .Fields,
              UnorderedElementsAre("x", "p"));
}

TEST(Crossing, RecordsAGuardWhoseInputsChanged) {
  SplitOutcome Made = splitBody("if (a[i] > 0) { a[i] = -1;" CUT "b[i] = 1; }");
  EXPECT_TRUE(Made.Records);
  EXPECT_EQ(Made.FrameBytes, 1U);
}

TEST(Crossing, ReplaysAGuardWhoseInputsNoWayChanges) {
  EXPECT_FALSE(splitBody("if (count[i] > 0) { b[i] = 2;" CUT "count[i] = -1; }")
                   .Records);
}

TEST(Crossing, FieldsThatAreNeverLiveTogetherShareRoom) {
  SplitOutcome Made = splitBody("double x = heavy(a[i]), z = heavy(b[i]);" CUT
                                "double y = heavy(x);" CUT "b[i] = y + z;");
  EXPECT_THAT(Made.Fields, UnorderedElementsAre("x", "y", "z"));
  EXPECT_EQ(Made.FrameBytes, 16U);
}

TEST(Crossing, ThreadsThatGoAroundACutWaitForTheNextBarrier) {
  EXPECT_EQ(splitBody("if (i % 2) { a[i] = 1;" CUT
                      "a[i] += 1; } __syncthreads(); b[i] = a[i ^ 1];")
                .Stages,
            3U);
}

TEST(Crossing, RefusesToPartACarryChain) {
  EXPECT_EQ(splitBody("unsigned low, high; asm volatile(\"add.cc.u32 %0, %1, "
                      "%1;\" : \"=r\"(low) : \"r\"(atomicAdd(count, 1)));" CUT
                      "asm volatile(\"addc.u32 %0, 0, 0;\" : \"=r\"(high)); "
                      "b[i] = high + low;")
                .Refusal,
            "object");
}

TEST(Hazards, TellsRetriesAndTicketsFromWaits) {
  auto RefusalOf = [](const std::string &Loop) {
    return splitBody(Loop + CUT "b[i] = 1;").Refusal;
  };
  EXPECT_EQ(
      RefusalOf("int old = *count, seen; do { seen = old; old = "
                "atomicCAS(count, seen, seen * 3); } while (old != seen);"),
      "");
  EXPECT_EQ(RefusalOf("for (int k; (k = atomicAdd(count, 1)) < n;) a[k] = 0;"),
            "");
  EXPECT_EQ(RefusalOf("while (atomicCAS(count, 0, 1) != 0) {}"), "spin-wait");
  EXPECT_EQ(RefusalOf("while (atomicAdd(count, 0) < n) {}"), "spin-wait");
  EXPECT_EQ(
      RefusalOf(
          "for (;;) { int seen = *(volatile int *)count; if (seen) break; }"),
      "spin-wait");
  EXPECT_EQ(RefusalOf("while (({ atomicOr(count, 0); }) == 0) {}"),
            "spin-wait");
  EXPECT_EQ(RefusalOf("for (;;) { if (*count) break; __threadfence(); }"),
            "spin-wait");
}

TEST(Hazards, LetsALoopsTestKeepATally) {
  auto RefusalOf = [](const std::string &Decides) {
    return splitBody("double x = a[i]; int k = 0;"
                     "auto Step = [&] { " +
                     Decides +
                     " };"
                     "while (Step()) ++k;" CUT "b[i] = k;")
        .Refusal;
  };
  EXPECT_EQ(RefusalOf("atomicMax(count, k); return (x *= 0.5) > 1;"), "");
  EXPECT_EQ(RefusalOf("return atomicMax(count, k) > 1;"), "spin-wait");
}

} // namespace
} // namespace ksplit

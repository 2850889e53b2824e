#include "measure/checker/Comparison.h"
#include "measure/checker/Sampler.h"
#include "gtest/gtest.h"
#include <limits>

namespace ksplit::checker {
namespace {

constexpr double NaN = std::numeric_limits<double>::quiet_NaN();
constexpr double Infinity = std::numeric_limits<double>::infinity();
constexpr double Ulp = std::numeric_limits<double>::epsilon();

Array doubles(bool Atomic = false) { return {"out", 8, "d", Atomic}; }

template <class T>
Findings compare(const Array &Of, const std::vector<std::vector<T>> &Originals,
                 const std::vector<T> &Split, uint64_t Offset = 0) {
  auto BytesOf = [](const std::vector<T> &Values) {
    return reinterpret_cast<const unsigned char *>(Values.data());
  };
  Comparison::Runs Runs(Originals.size());
  std::ranges::transform(Originals, Runs.begin(), BytesOf);
  Comparison Result;
  Result.addNoise(Of, Offset, Runs, Split.size() * sizeof(T));
  Result.addSplit(Of, Offset, Runs, BytesOf(Split), Split.size() * sizeof(T));
  return Result.findings();
}

TEST(Comparison, SameBitsAreIdenticalAlsoInNaNs) {
  EXPECT_TRUE(compare<double>(doubles(), {{1, NaN}}, {1, NaN}).identical());
}

TEST(Comparison, NamesTheFirstElementAndBothValues) {
  Findings Found = compare<double>(doubles(), {{1, 2, 3}}, {1, 2.5, 4}, 80);
  EXPECT_EQ(Found.First, "out[11] is 2 in the original and 2.5 in the split");
  EXPECT_EQ(Found.Reals.Count, 2U);
}

TEST(Comparison, CountsUlpsInTheElementsOwnType) {
  EXPECT_EQ(compare<double>(doubles(), {{1}}, {1 + 3 * Ulp}).Ulps, 3U);
  float Least = std::numeric_limits<float>::denorm_min();
  EXPECT_EQ(compare<float>({"f", 4, "f"}, {{-Least}}, {Least}).Ulps, 2U);
}

TEST(Comparison, SignsOfZerosAndNaNsDifferByNoUlp) {
  Findings Found = compare<double>(doubles(), {{0.0, NaN}}, {-0.0, -NaN});
  EXPECT_EQ(Found.Reals.Count, 2U);
  EXPECT_EQ(Found.Ulps, 0U);
}

TEST(Comparison, ShowsOtherTypesAsWords) {
  EXPECT_EQ(compare<int>({"n", 4}, {{1}}, {-1}).First,
            "n[0] is 1 (0x1) in the original and -1 (0xffffffff) in the split");
  EXPECT_TRUE(compare<int>({"p", 12}, {{0, 0, 0}}, {0, 0, 1}, 12)
                  .First.starts_with("the word at byte 8 of p[1] "));
  EXPECT_TRUE(compare<char>({"v"}, {{0, 0, 0, 0, 0}}, {0, 0, 0, 0, 1})
                  .First.starts_with("the word at byte 4 of v "));
}

TEST(Comparison, NoiseExplainsOnlyWhatIsNearIt) {
  std::vector<std::vector<double>> Runs = {{1}, {1 + 4 * Ulp}};
  Findings Near = compare(doubles(), Runs, {1 + 9 * Ulp});
  EXPECT_EQ(Near.Noise.Count, 1U);
  EXPECT_EQ(Near.NoiseUlps, 4U);
  EXPECT_EQ(Near.First, "");
  EXPECT_EQ(compare(doubles(), Runs, {1.001}).Reals.Count, 1U);
}

TEST(Comparison, NoiseExplainsNeitherPoisonNorASmallQuietElement) {
  std::vector<std::vector<double>> Runs = {{1e16, 1}, {1e16 + 2, 1}};
  EXPECT_EQ(compare(doubles(), Runs, {NaN, 1}).NaNs.Count, 1U);
  EXPECT_EQ(compare(doubles(), Runs, {1e16, 2}).Reals.Count, 1U);
  EXPECT_EQ(compare<double>(doubles(), {{1}, {Infinity}}, {2}).Reals.Count, 1U);
}

TEST(Comparison, OnlyAtomicRealsMayVaryWhereTheOriginalDoesNot) {
  EXPECT_EQ(compare<double>(doubles(true), {{1}}, {1 + Ulp}).Noise.Count, 1U);
  EXPECT_EQ(compare<double>(doubles(), {{1}}, {1 + Ulp}).Reals.Count, 1U);
  EXPECT_EQ(compare<int>({"n", 4, "", true}, {{7}}, {8}).Others.Count, 1U);
}

TEST(Comparison, AnAtomicSumOfDoublesMayCancelButNotLoseATerm) {
  EXPECT_EQ(compare<double>(doubles(true), {{1}}, {1 + 500 * Ulp}).First, "");
  EXPECT_EQ(compare<double>(doubles(true), {{1}}, {1 + 1e-9}).Reals.Count, 1U);
}

TEST(Comparison, TakesEachMemberOfAStructAsItsOwnType) {
  struct Atom {
    int Kind;
    float Charge;
    double Force;
  };
  Array Atoms{"atoms", sizeof(Atom), ".fd", /*Atomic=*/true};
  // As an integer, the low word of the force is far from the original's.
  double Force = 1 + UINT32_MAX * Ulp;
  std::vector<std::vector<Atom>> Runs = {{{7, 1, Force}}};
  EXPECT_EQ(compare<Atom>(Atoms, Runs, {{7, 1, Force + Ulp}}).First, "");
  EXPECT_EQ(compare<Atom>(Atoms, Runs, {{7, 1, 2}}, 32).Reals.Count, 1U);
  EXPECT_EQ(compare<Atom>(Atoms, Runs, {{7, 2, Force}}).Reals.Count, 1U);
  EXPECT_EQ(compare<Atom>(Atoms, Runs, {{8, 1, Force}}).Others.Count, 1U);
}

std::vector<uint64_t> sampled(uint64_t Launches, uint64_t Shapes) {
  Sampler Choice;
  std::vector<uint64_t> Chosen;
  for (uint64_t Launch = 1; Launch <= Launches; ++Launch)
    if (Choice.wants({Launch % Shapes}, 128)) {
      Choice.checked();
      Chosen.push_back(Launch);
    }
  return Chosen;
}

TEST(Sampler, ThinsOut) {
  EXPECT_EQ(sampled(2000, 1), (std::vector<uint64_t>{1, 2, 16, 128, 1024}));
}

TEST(Sampler, KeepsChecksForLaterLaunches) {
  EXPECT_EQ(sampled(10000, 10000),
            (std::vector<uint64_t>{1, 2, 3, 4, 5, 16, 128, 1024}));
}

TEST(Sampler, AlwaysTakesAMuchLargerGrid) {
  Sampler Choice;
  EXPECT_TRUE(Choice.wants({0}, 128));
  for (unsigned Check = 0; Check < Sampler::MostChecks; ++Check)
    Choice.checked();
  EXPECT_FALSE(Choice.wants({1}, 200));
  EXPECT_TRUE(Choice.wants({2}, 256));
}

} // namespace
} // namespace ksplit::checker

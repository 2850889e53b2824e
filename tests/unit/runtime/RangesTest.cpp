#include "Chain.h"

namespace {
using ksplit2::apart;
using ksplit2::Range;
using Ranges = RuntimeTest;

std::pair<int64_t, int64_t> bounds(Range range) {
  EXPECT_TRUE(range.known);
  return {range.low, range.high};
}

TEST_F(Ranges, FollowSigns) {
  EXPECT_EQ(bounds(Range::below(10) * -8 + 3), bounds({-69, 3}));
  EXPECT_EQ(bounds(Range(-2, 3) * Range(-5, 4)), bounds({-15, 12}));
}

TEST_F(Ranges, OverflowFailsEveryCheck) {
  for (Range lost : {Range(INT64_MAX) + 1, Range(INT64_MAX / 2) * 3,
                     Range::unknown() * 0, Range::unknown() + 1}) {
    EXPECT_FALSE(lost.known);
    EXPECT_FALSE(ksplit2::nonZero(lost));
    EXPECT_FALSE(ksplit2::outside(lost, -1, 1));
  }
}

TEST_F(Ranges, AConversionThatMayWrapGivesTheWholeType) {
  EXPECT_EQ(bounds(Range(0, INT32_MAX).as<int>()), bounds({0, INT32_MAX}));
  EXPECT_EQ(bounds((Range(0, INT32_MAX) + 1).as<int>()),
            bounds({INT32_MIN, INT32_MAX}));
  EXPECT_EQ(bounds(Range(-1, 5).as<unsigned>()), bounds({0, UINT32_MAX}));
}

TEST_F(Ranges, StridesThatWrapToZeroAreZero) {
  EXPECT_TRUE(ksplit2::nonZero(-3));
  EXPECT_FALSE(ksplit2::nonZero(0));
  EXPECT_FALSE(ksplit2::nonZero(int64_t{1} << 32));
  EXPECT_TRUE(ksplit2::outside(8, -8, 8));
  EXPECT_FALSE(ksplit2::outside(7, -8, 8));
}

TEST_F(Ranges, APointerMayBeShiftedOutOfItsAllocation) {
  constexpr int64_t kBytes = 4096;
  char *low = nullptr;
  char *high = nullptr;
  cudaMalloc(&low, kBytes);
  cudaMalloc(&high, kBytes);
  if (high < low)
    std::swap(low, high);
  char *shifted = low + kBytes - 1;
  int64_t shift = high - shifted;
  EXPECT_FALSE(apart({shifted, {shift, shift + 7}}, {high, {0, 7}}));
  EXPECT_TRUE(apart({shifted, {shift + 8, shift + 15}}, {high, {0, 7}}));
  cudaFree(low);
  cudaFree(high);
}

TEST_F(Ranges, WithUnknownOffsetsAPointerNearAnotherArrayMayBeItsOwn) {
  using ksplit2::detail::mayBeShifted;
  std::array<char, 64> memory{};
  auto at = reinterpret_cast<uintptr_t>(memory.data());
  EXPECT_TRUE(mayBeShifted(&memory[47], {at, 48}, {at + 48, 16}));
  EXPECT_TRUE(mayBeShifted(&memory[17], {at + 16, 48}, {at, 16}));
  EXPECT_FALSE(mayBeShifted(&memory[16], {at + 16, 48}, {at, 16}));
  EXPECT_FALSE(mayBeShifted(&memory[8], {at, 48}, {at + 48, 16}));
}

TEST_F(Ranges, PartsOfOneAllocationAreComparedByTheByte) {
  char *arena = nullptr;
  cudaMalloc(&arena, 64);
  EXPECT_TRUE(apart({arena, {0, 31}}, {arena + 32, {0, 31}}));
  EXPECT_FALSE(apart({arena, {0, 32}}, {arena + 32, {0, 31}}));
  EXPECT_FALSE(apart({arena, {0, 31}}, {arena + 32, {-1, 31}}));
  EXPECT_FALSE(apart({arena, Range::unknown()}, {arena + 32, {0, 31}}));
  cudaFree(arena);
}

TEST_F(Ranges, UnknownIndicesNeedAllocationBounds) {
  char *left = nullptr;
  char *right = nullptr;
  char foreign = 0;
  cudaMalloc(&left, 64);
  cudaMalloc(&right, 64);
  Range any = Range::unknown();
  EXPECT_TRUE(apart({left + 8, any}, {right, any}));
  EXPECT_FALSE(apart({left, any}, {&foreign, any}));
  EXPECT_TRUE(apart({left, any}, {nullptr, any}));
  cudaFree(left);
  cudaFree(right);
}

TEST_F(Ranges, WithoutTheDriverUnknownIndicesMayOverlap) {
  inNewProcess(
      [&] {
        machine.hasDriverEntryPoints = false;
        char *left = nullptr;
        char *right = nullptr;
        cudaMalloc(&left, 64);
        cudaMalloc(&right, 64);
        EXPECT_FALSE(apart({left, Range::unknown()}, {right, 0}));
        EXPECT_EQ(cudaGetLastError(), cudaSuccess);
      },
      "");
}

TEST(Trips, CountTheLongestThread) {
  const Range ints(INT32_MIN, INT32_MAX);
  EXPECT_EQ(ksplit2::tripsUp({Range(0, 63), 200, 64, ints}), 4);
  EXPECT_EQ(ksplit2::tripsUp({0, 192, 64, ints}), 3);
  EXPECT_EQ(ksplit2::tripsUp({5, 5, 1, ints}), 0);
  EXPECT_EQ(ksplit2::tripsUp({5, -7, 1, ints}), 0);
  EXPECT_EQ(ksplit2::tripsDown({9, -1, 2, ints}), 5);
}

TEST(Trips, AreUnknownIfTheCounterMayStallOrWrap) {
  const Range bytes(0, 255);
  EXPECT_EQ(ksplit2::tripsUp({0, 255, 1, bytes}), 255);
  EXPECT_EQ(ksplit2::tripsUp({0, 255, 2, bytes}), -1);
  EXPECT_EQ(ksplit2::tripsUp({0, 9, Range(0, 1), bytes}), -1);
  EXPECT_EQ(ksplit2::tripsUp({Range::unknown(), 9, 1, bytes}), -1);
  EXPECT_EQ(ksplit2::tripsUp({0, Range(-1, 3).as<uint8_t>(), 1, bytes}), -1);
  EXPECT_EQ(ksplit2::tripsDown({9, 0, 1, bytes}), 9);
  EXPECT_EQ(ksplit2::tripsDown({9, -1, 1, bytes}), -1);
}

} // namespace

// The checks that a wrapper makes at launch: what the source cannot show.
#ifndef KSPLIT_RUNTIME_RANGES_CUH
#define KSPLIT_RUNTIME_RANGES_CUH

#include "device.cuh"
#include <initializer_list>
#include <limits>

namespace ksplit {

/// The values that an integer expression takes over a launch. Arithmetic that
/// leaves 64 bits gives an unknown range, which fails every check.
struct Range {
  int64_t low = 0;
  int64_t high = 0;
  bool known = true;

  Range(int64_t value) : low(value), high(value) {}
  Range(int64_t least, int64_t most) : low(least), high(most) {}

  static Range unknown() {
    Range range(0);
    range.known = false;
    return range;
  }
  /// From 0 to count - 1.
  static Range below(unsigned count) { return {0, int64_t(count) - 1}; }

  /// After conversion to T, which may wrap around.
  template <class T> Range as() const {
    Range all(std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
    return known && low >= all.low && high <= all.high ? *this : all;
  }
};

inline Range operator+(Range left, Range right) {
  Range sum(0);
  sum.known = left.known && right.known &&
              !__builtin_add_overflow(left.low, right.low, &sum.low) &&
              !__builtin_add_overflow(left.high, right.high, &sum.high);
  return sum;
}

inline Range operator*(Range left, Range right) {
  Range result(INT64_MAX, INT64_MIN);
  result.known = left.known && right.known;
  for (int64_t a : {left.low, left.high})
    for (int64_t b : {right.low, right.high}) {
      int64_t product = 0;
      result.known &= !__builtin_mul_overflow(a, b, &product);
      result.low = product < result.low ? product : result.low;
      result.high = product > result.high ? product : result.high;
    }
  return result;
}

/// Also after wrapping to 32 bits, as an unsigned index does.
inline bool nonZero(Range value) {
  return value.known && value.low == value.high && uint32_t(value.low) != 0;
}

/// True if no value of `value` lies strictly between the two bounds.
inline bool outside(Range value, int64_t low, int64_t high) {
  return value.known && (value.high <= low || value.low >= high);
}

/// The bytes at these offsets from a kernel's pointer argument.
struct Region {
  const volatile void *base;
  Range offsets;
};

namespace detail {

/// False if the driver does not know the allocation that holds `pointer`.
inline bool allocationOf(const volatile void *pointer, uint64_t &start) {
  // cuPointerGetAttribute with CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, which
  // gives all of a reservation that is mapped in pieces.
  constexpr int kRangeStart = 11;
  static const auto getAttribute =
      driverFunction<int(void *, int, uint64_t)>("cuPointerGetAttribute");
  return getAttribute &&
         getAttribute(&start, kRangeStart,
                      reinterpret_cast<uintptr_t>(pointer)) == 0;
}

} // namespace detail

/// True if the two regions share no byte. A null argument reaches no memory.
inline bool apart(Region left, Region right) {
  if (!left.base || !right.base)
    return true;
  Range a = left.offsets + int64_t(reinterpret_cast<uintptr_t>(left.base));
  Range b = right.offsets + int64_t(reinterpret_cast<uintptr_t>(right.base));
  if (a.known && b.known && (a.high < b.low || b.high < a.low))
    return true;
  uint64_t leftStart = 0;
  uint64_t rightStart = 0;
  return detail::allocationOf(left.base, leftStart) &&
         detail::allocationOf(right.base, rightStart) &&
         leftStart != rightStart;
}

} // namespace ksplit

#endif

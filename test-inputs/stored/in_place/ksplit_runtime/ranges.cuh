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
  /// Some of the values went past the end of their type.
  bool wraps = false;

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
    all.wraps = true;
    return known && low >= all.low && high <= all.high ? *this : all;
  }
};

inline Range operator+(Range left, Range right) {
  Range sum(0);
  sum.wraps = left.wraps || right.wraps;
  sum.known = left.known && right.known &&
              !__builtin_add_overflow(left.low, right.low, &sum.low) &&
              !__builtin_add_overflow(left.high, right.high, &sum.high);
  return sum;
}

inline Range operator*(Range left, Range right) {
  Range result(INT64_MAX, INT64_MIN);
  result.known = left.known && right.known;
  result.wraps = left.wraps || right.wraps;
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

/// A loop's counter moves by `stride` while it is short of `bound`. It means
/// what the source says only within `limits`.
struct Counter {
  Range first;
  Range bound;
  Range stride;
  Range limits;
};

/// The most iterations of a counter that climbs over `span`, or -1 if it may
/// stand still or wrap around.
inline int64_t tripsUp(Counter counter, Range span) {
  for (Range value :
       {counter.first, counter.bound, counter.bound + counter.stride + -1})
    if (!value.known || value.wraps || value.low < counter.limits.low ||
        value.high > counter.limits.high)
      return -1;
  if (!span.known || span.wraps || counter.stride.low <= 0)
    return -1;
  return span.high <= 0 ? 0 : (span.high - 1) / counter.stride.low + 1;
}
inline int64_t tripsUp(Counter counter) {
  return tripsUp(counter, counter.bound + counter.first * -1);
}

inline int64_t tripsDown(Counter counter, Range span) {
  return tripsUp({counter.first * -1, counter.bound * -1, counter.stride,
                  counter.limits * -1},
                 span * -1);
}
inline int64_t tripsDown(Counter counter) {
  return tripsDown(counter, counter.bound + counter.first * -1);
}

/// The bytes at these offsets from a kernel's pointer argument.
struct Region {
  const volatile void *base;
  Range offsets;
};

namespace detail {

// Of cuPointerGetAttribute. They cover all of a reservation that is mapped in
// pieces.
constexpr int kRangeStart = 11;
constexpr int kRangeSize = 12;

/// False if the driver does not know the allocation that holds `pointer`.
inline bool askAllocation(const volatile void *pointer, int attribute,
                          uint64_t &answer) {
  static const auto getAttribute =
      driverFunction<int(void *, int, uint64_t)>("cuPointerGetAttribute");
  return getAttribute &&
         getAttribute(&answer, attribute,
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
  return detail::askAllocation(left.base, detail::kRangeStart, leftStart) &&
         detail::askAllocation(right.base, detail::kRangeStart, rightStart) &&
         leftStart != rightStart;
}

/// True if a stage may load this value even where the kernel would not.
template <class T> bool isReadable(const volatile void *base, int64_t offset) {
  uint64_t address = reinterpret_cast<uintptr_t>(base) + uint64_t(offset);
  uint64_t start = 0;
  uint64_t size = 0;
  return base && address % sizeof(T) == 0 &&
         detail::askAllocation(base, detail::kRangeStart, start) &&
         detail::askAllocation(base, detail::kRangeSize, size) &&
         size >= sizeof(T) && address - start <= size - sizeof(T);
}

} // namespace ksplit

#endif

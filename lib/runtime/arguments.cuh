// What the tests that select a variant need to read a kernel's arguments.
#ifndef KSPLIT2_RUNTIME_ARGUMENTS_CUH
#define KSPLIT2_RUNTIME_ARGUMENTS_CUH

#include "basics.h"

namespace ksplit2 {

/// The value of a member that has no public name.
template <class T, class Object>
__host__ __device__ T memberOf(const Object &object, size_t offset) {
  T value;
  memcpy(&value, &reinterpret_cast<const unsigned char &>(object) + offset,
         sizeof value);
  return value;
}

/// Whether it compares alike on the host and the device, with any flags: it is
/// no NaN and no subnormal. Those flags cannot change a test of the bits.
__host__ __device__ inline bool isPlain(float value) {
  const uint32_t size = memberOf<uint32_t>(value, 0) << 1;
  return size == 0 || (size >= 1U << 24 && size <= 0xffU << 24);
}

__host__ __device__ inline bool isPlain(double value) {
  const uint64_t size = memberOf<uint64_t>(value, 0) << 1;
  return size == 0 || (size >= 1ULL << 53 && size <= 0x7ffULL << 53);
}

} // namespace ksplit2

#endif

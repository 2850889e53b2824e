// Device functions. Fibers switch only where threads meet, so atomics need no
// lock.
#ifndef KSPLIT_EXECUTOR_INTRINSICS_H
#define KSPLIT_EXECUTOR_INTRINSICS_H

#include "grid.h"
#include <cstdio>
#include <cstdlib>
// CUDA has the overloads for float in the global namespace, as this header has.
#include <math.h> // NOLINT(modernize-deprecated-headers)
#include <type_traits>

namespace executor {

template <class To, class From> To bitsAs(From from) {
  To to{};
  std::memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
  return to;
}

/// A source outside the caller's group of `width` lanes gives its own value.
template <class T> T shuffle(unsigned mask, T value, int source, int width) {
  WarpValues met = meetWarp(mask, bitsAs<uint64_t>(value));
  if (source < 0 || source / width != int(lane()) / width)
    return value;
  return bitsAs<T>(met.present >> source & 1 ? met.values[source] : UINT64_MAX);
}

/// PTX's carry flag, for differential/assembly.py.
inline bool carry = false;

template <class T> using Operand = std::remove_cv_t<T>;

} // namespace executor

inline void __builtin_assume_(bool holds) {
  if (!holds)
    std::abort();
}
// A false assumption must not pass unseen.
#define __builtin_assume __builtin_assume_

inline void __syncthreads() { executor::meetBlock(false); }
inline int __syncthreads_count(int predicate) {
  return executor::meetBlock(predicate).agreeing;
}
inline int __syncthreads_or(int predicate) {
  return __syncthreads_count(predicate) != 0;
}
inline int __syncthreads_and(int predicate) {
  executor::BlockVote vote = executor::meetBlock(predicate);
  return vote.agreeing == vote.threads;
}
inline void __syncwarp(unsigned mask = ~0U) { executor::meetWarp(mask, 0); }
inline void __threadfence() {}
inline void __threadfence_block() {}

inline unsigned __reduce_add_sync(unsigned mask, unsigned value) {
  executor::WarpValues met = executor::meetWarp(mask, value);
  unsigned sum = 0;
  for (uint64_t each : met.values)
    sum += unsigned(each);
  return sum;
}

inline unsigned __ballot_sync(unsigned mask, int predicate) {
  executor::WarpValues met = executor::meetWarp(mask, predicate != 0);
  unsigned ballot = 0;
  for (int lane = 0; lane < warpSize; ++lane)
    ballot |= unsigned(met.values[lane]) << lane;
  return ballot;
}
inline int __any_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, predicate) != 0;
}
inline int __all_sync(unsigned mask, int predicate) {
  return !__any_sync(mask, !predicate);
}

template <class T>
T __shfl_sync(unsigned mask, T value, int lane, int width = warpSize) {
  int first = int(executor::lane()) / width * width;
  return executor::shuffle(mask, value, first + (lane & (width - 1)), width);
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, int delta, int width = warpSize) {
  return executor::shuffle(mask, value, int(executor::lane()) - delta, width);
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, int delta, int width = warpSize) {
  return executor::shuffle(mask, value, int(executor::lane()) + delta, width);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int bits, int width = warpSize) {
  return executor::shuffle(mask, value, int(executor::lane()) ^ bits, width);
}

template <class T> T atomicExch(T *at, executor::Operand<T> value) {
  T old = *at;
  *at = value;
  return old;
}
template <class T> T atomicAdd(T *at, executor::Operand<T> value) {
  return atomicExch(at, *at + value);
}
template <class T> T atomicSub(T *at, executor::Operand<T> value) {
  return atomicExch(at, *at - value);
}
template <class T> T atomicMin(T *at, executor::Operand<T> value) {
  return atomicExch(at, value < *at ? value : *at);
}
template <class T> T atomicMax(T *at, executor::Operand<T> value) {
  return atomicExch(at, value > *at ? value : *at);
}
template <class T> T atomicAnd(T *at, executor::Operand<T> value) {
  return atomicExch(at, *at & value);
}
template <class T> T atomicOr(T *at, executor::Operand<T> value) {
  return atomicExch(at, *at | value);
}
template <class T> T atomicXor(T *at, executor::Operand<T> value) {
  return atomicExch(at, *at ^ value);
}
template <class T>
T atomicCAS(T *at, executor::Operand<T> expected, executor::Operand<T> value) {
  return atomicExch(at, *at == expected ? value : *at);
}

enum { __NV_ATOMIC_RELAXED, __NV_ATOMIC_CONSUME, __NV_ATOMIC_ACQUIRE };
template <class T> T __nv_atomic_load_n(T *at, int /*order*/) { return *at; }
template <class T>
bool __nv_atomic_compare_exchange_n(T *at, T *expected,
                                    executor::Operand<T> value, bool /*weak*/,
                                    int /*success*/, int /*failure*/) {
  T seen = *expected;
  *expected = atomicCAS(at, seen, value);
  return *expected == seen;
}

inline void __nanosleep(unsigned /*time*/) {}
template <class T> T __ldg(const T *at) { return *at; }
template <class T> T __ldcg(const T *at) { return *at; }
template <class T> T __ldcs(const T *at) { return *at; }
template <class T> void __stcs(T *at, executor::Operand<T> value) {
  *at = value;
}
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __float_as_int(float x) { return executor::bitsAs<int>(x); }
inline float __int_as_float(int x) { return executor::bitsAs<float>(x); }
inline long long __double_as_longlong(double x) {
  return executor::bitsAs<long long>(x);
}
inline double __longlong_as_double(long long x) {
  return executor::bitsAs<double>(x);
}

template <class A, class B> std::common_type_t<A, B> min(A a, B b) {
  return b < a ? b : a;
}
template <class A, class B> std::common_type_t<A, B> max(A a, B b) {
  return a < b ? b : a;
}
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
// The C library declares these names and does not define them.
#define __sinf sinf
#define __cosf cosf
#define __expf expf
#define __logf logf

#endif

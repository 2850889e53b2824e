// What stages need to handle the user's objects without running their code.
#ifndef KSPLIT2_RUNTIME_OBJECTS_CUH
#define KSPLIT2_RUNTIME_OBJECTS_CUH

#include "frame.cuh"

/// Static, because each file that sees a stage has a plan of its own.
#define KSPLIT2_STAGE static __global__ void

// Around stages in which some of the code may be unused or unreachable. No jump
// may pass an initializer.
#ifdef __NVCC__
#define KSPLIT2_BEGIN_STAGES                                                   \
  _Pragma("nv_diagnostic push")                                                \
      _Pragma("nv_diag_suppress 111, 128, 177, 549, 550")                      \
          _Pragma("nv_diag_error 546")
#define KSPLIT2_END_STAGES _Pragma("nv_diagnostic pop")
#else
#define KSPLIT2_BEGIN_STAGES
#define KSPLIT2_END_STAGES
#endif

// ptxas can do this only where it sees the whole program, and optimizes it.
#if defined(__CUDA_ARCH__) && __CUDACC_VER_MAJOR__ >= 13 &&                    \
    !defined(__CUDACC_RDC__) && !defined(__CUDACC_EWP__) &&                    \
    !defined(__CUDACC_DEBUG__)
#define KSPLIT2_SPILL_TO_SHARED()                                              \
  asm volatile(".pragma \"enable_smem_spilling\";")
#else
#define KSPLIT2_SPILL_TO_SHARED() (void)0
#endif

// For a lambda that holds a stage's statements. nvcc would leave a long one out
// of line, with the parameters on the stack and without their __restrict__.
// Clang, which defines __CUDA__, takes no attribute where nvcc wants it.
#if defined(__CUDA_ARCH__) && !defined(__CUDA__)
#define KSPLIT2_INLINED __attribute__((always_inline))
#else
#define KSPLIT2_INLINED
#endif

namespace ksplit2 {

template <class T> using Identity = T;

/// Room for a variable whose constructor ran in an earlier stage.
template <class T> union Storage {
  T value;
  __device__ Storage() {}
  __device__ ~Storage() {}
};

/// Ends the life of what was made in a Storage.
template <class T> __device__ void destroy(T &object) { object.~T(); }

template <class...> struct Types {};

namespace detail {
template <size_t Index, class First, class... Rest>
struct Pick : Pick<Index - 1, Rest...> {};
template <class First, class... Rest> struct Pick<0, First, Rest...> {
  using Type = First;
};
} // namespace detail

/// An element of a pack.
template <size_t Index, class... Pack>
using Nth = typename detail::Pick<Index, Pack...>::Type;

template <size_t Index, class... Pack> Nth<Index, Pack...> &nth(Pack &...pack) {
  void *addresses[] = {(void *)__builtin_addressof(pack)...};
  return *static_cast<Nth<Index, Pack...> *>(addresses[Index]);
}

/// A member that has no public name.
template <class T, size_t Offset, class Object>
__device__ T &memberAt(const volatile Object &object) {
  return *reinterpret_cast<T *>(detail::bytesOf(object) + Offset);
}

/// Stands for `return value;` in an expanded callee, which initializes its
/// result and does not assign to it.
template <class T>
__device__ void assign(T &result, const std::remove_cv_t<T> &value) {
  memcpy(detail::bytesOf(result), detail::bytesOf(value), sizeof(T));
}

template <class T> __device__ T *addressOf(T &value) {
  return reinterpret_cast<T *>(detail::bytesOf(value));
}

template <class T> __device__ T *addressOf(std::remove_reference_t<T> &&value) {
  return addressOf<T>(value);
}

template <class T>
__device__ T loadAt(const volatile void *base, int64_t offset) {
  return *reinterpret_cast<const T *>(
      static_cast<const char *>(const_cast<const void *>(base)) + offset);
}

/// Leaves `value` as it is, but the compiler no longer knows that. It would
/// fold a math function of a constant to another last bit than the GPU gives.
template <class T> __device__ void conceal(T &value) {
  using Word = typename detail::WordFor<sizeof(T), alignof(T)>::Type;
  unsigned sharedBytes = 0;
#ifdef __CUDA_ARCH__
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(sharedBytes));
#endif
  for (size_t offset = 0; offset < sizeof(T); offset += sizeof(Word)) {
    Word word;
    memcpy(&word, detail::bytesOf(value) + offset, sizeof word);
    word ^= Word(-int64_t(sharedBytes >> 31));
    memcpy(detail::bytesOf(value) + offset, &word, sizeof word);
  }
}

/// In bytes, from the alignment of the widest access.
inline int64_t misalignmentOf(const volatile void *pointer) {
  return int64_t(reinterpret_cast<uintptr_t>(pointer) % 16);
}

template <class T> __device__ __forceinline__ T *aligned(T *pointer) {
  return static_cast<T *>(__builtin_assume_aligned(
      const_cast<const void *>(static_cast<const volatile void *>(pointer)),
      16));
}

/// Makes a call as if its callee were __noinline__.
template <class Call> __device__ __noinline__ auto outOfLine(Call call) {
  return call();
}

template <class T> __device__ T &&move(T &value) {
  return static_cast<T &&>(value);
}

} // namespace ksplit2

#endif

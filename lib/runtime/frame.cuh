// The fields of a frame. One frame serves a warp, and each field holds its 32
// values side by side, word by word, so that every access is coalesced.
#ifndef KSPLIT2_RUNTIME_FRAME_CUH
#define KSPLIT2_RUNTIME_FRAME_CUH

#include "launch.cuh"

namespace ksplit2 {
namespace detail {

template <size_t Size, size_t Alignment> struct WordFor {
  static constexpr size_t kBits = Size | Alignment;
  using Type = std::conditional_t<
      kBits % 8 == 0, uint64_t,
      std::conditional_t<
          kBits % 4 == 0, uint32_t,
          std::conditional_t<kBits % 2 == 0, uint16_t, uint8_t>>>;
};

/// A restore gives a variable its value, also a const one.
template <class T> __device__ unsigned char *bytesOf(const volatile T &value) {
  return const_cast<unsigned char *>(
      &reinterpret_cast<const volatile unsigned char &>(value));
}

} // namespace detail

/// The base of what a warp carries between stages.
///
/// Another library may have a frame of the same name, and the linker keeps one
/// instance of a template for both. So each template that steps through frames
/// has their size among its arguments.
template <size_t BytesPerThread> struct WarpFrame {
  static constexpr size_t kWarpBytes = kLanes * BytesPerThread;
};

/// The frame of stages that carry nothing.
struct NoFrame : WarpFrame<0> {};

/// Stands for a type that has no name outside its function.
template <size_t Size, size_t Alignment> struct alignas(Alignment) Bytes {
  unsigned char bytes[Size];
};

template <class T, bool IsScalar = std::is_arithmetic<T>::value> class Field {
public:
  template <class Value>
  __device__ void save(unsigned lane, const volatile Value &value) {
    static_assert(sizeof(Value) == sizeof(T), "run ksplit again");
#pragma unroll kUnrolled
    for (size_t index = 0; index < kWords; ++index) {
      Word word;
      memcpy(&word, detail::bytesOf(value) + index * sizeof word, sizeof word);
      words[index][lane] = word;
    }
  }

  template <class Value>
  __device__ void restore(unsigned lane, const volatile Value &value) const {
    static_assert(sizeof(Value) == sizeof(T), "run ksplit again");
#pragma unroll kUnrolled
    for (size_t index = 0; index < kWords; ++index) {
      Word word = words[index][lane];
      memcpy(detail::bytesOf(value) + index * sizeof word, &word, sizeof word);
    }
  }

private:
  using Word = typename detail::WordFor<sizeof(T), alignof(T)>::Type;
  static constexpr size_t kWords = sizeof(T) / sizeof(Word);
  // An array stays in registers only if every index is a constant.
  static constexpr int kUnrolled = kWords <= 256 ? int(kWords) : 8;

  Word words[kWords][kLanes];
};

template <class T> class Field<T, true> {
public:
  template <class Value> __device__ void save(unsigned lane, Value value) {
    static_assert(std::is_same<Value, T>::value, "run ksplit again");
    values[lane] = value;
  }
  __device__ T load(unsigned lane) const { return values[lane]; }

private:
  T values[kLanes];
};

/// A pointer. One that points into a local or shared variable is carried as an
/// offset, as the variable has another address in the next stage. Pass the
/// same variables to save and to load.
class PointerField {
public:
  template <class... Variables>
  __device__ void save(unsigned lane, const volatile void *pointer,
                       const volatile Variables &...variables) {
    uint64_t address = reinterpret_cast<uintptr_t>(pointer);
    uint64_t bits = address;
    uint64_t tag = 0;
    (void)std::initializer_list<int>{
        (++tag,
         bits = address - addressOf(variables) < sizeof(Variables)
                    ? (tag << kTagShift) + (address - addressOf(variables))
                    : bits,
         0)...};
    values[lane] = bits;
  }

  template <class Pointer, class... Variables>
  __device__ Pointer load(unsigned lane,
                          const volatile Variables &...variables) const {
    uint64_t bits = values[lane];
    unsigned char *pointer = reinterpret_cast<unsigned char *>(bits);
    uint64_t tag = 0;
    (void)std::initializer_list<int>{(
        ++tag,
        pointer = bits >> kTagShift == tag
                      ? detail::bytesOf(variables) + (bits - (tag << kTagShift))
                      : pointer,
        0)...};
    return (Pointer)pointer;
  }

  /// For a pointer that is null or derived from `variable`, wherever it points.
  template <class Variable>
  __device__ void saveOffset(unsigned lane, const volatile void *pointer,
                             const volatile Variable &variable) {
    values[lane] =
        pointer
            ? uint64_t(static_cast<const volatile unsigned char *>(pointer) -
                       detail::bytesOf(variable))
            : kNull;
  }

  template <class Pointer, class Variable>
  __device__ Pointer loadOffset(unsigned lane,
                                const volatile Variable &variable) const {
    uint64_t bits = values[lane];
    return (Pointer)(bits == kNull ? nullptr
                                   : detail::bytesOf(variable) + int64_t(bits));
  }

private:
  // No address has these bits set.
  static constexpr int kTagShift = 57;
  static constexpr uint64_t kNull = uint64_t(1) << 63;

  template <class T> __device__ static uint64_t addressOf(const volatile T &v) {
    return reinterpret_cast<uintptr_t>(detail::bytesOf(v));
  }

  uint64_t values[kLanes];
};

} // namespace ksplit2

#endif

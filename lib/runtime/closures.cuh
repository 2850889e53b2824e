// Finds the captures of a lambda from its type alone. The type has no name, so
// the place where the lambda is written says what it is:
//
//   (KSPLIT2_LAMBDA((0x1f2e3d4c, T), in, out) [=] __device__(int i) {
//     KSPLIT2_CAPTURES(in, out); ... })
//
// A closure holds its captures in the order in which they are first named, and
// the first statement fixes that order. It is the order that the lambda has
// without that statement, as a file that ksplit never saw may share it.
#ifndef KSPLIT2_RUNTIME_CLOSURES_CUH
#define KSPLIT2_RUNTIME_CLOSURES_CUH

#include "basics.h"
#include <cuda_runtime.h>

/// `site` has the arguments of a Site, in parentheses. Only the last operand of
/// the `?:` is evaluated, so the lambda is not copied.
#define KSPLIT2_LAMBDA(site, ...)                                              \
  ::ksplit2::detail::never()                                                   \
      ? ::ksplit2::detail::tag<::ksplit2::Site<KSPLIT2_OPENED site>>(          \
            __VA_ARGS__)                                                       \
      :
#define KSPLIT2_OPENED(...) __VA_ARGS__

#define KSPLIT2_CAPTURES(...) ::ksplit2::capture(__VA_ARGS__)

namespace ksplit2 {

/// A lambda or a kernel template, with the template arguments around it.
template <uint32_t Number, class... Arguments> struct Site {};
template <class T, T Number> using Value = std::integral_constant<T, Number>;

template <class... Captures>
__host__ __device__ constexpr void capture(const Captures &...) {}

/// A captured array, as a stage takes it.
template <class Array> struct Held {
  Held(const Array &array) { memcpy(&value, &array, sizeof value); }
  Array value;
};

/// A captured constant. It has its place in the closure, and no stage takes it.
template <class T> struct Folded {
  T value;
};
template <class T> Folded<T> folded(const T &value) { return {value}; }

namespace detail {

inline uint64_t mixed(std::initializer_list<uint64_t> words) {
  uint64_t state = 1;
  for (uint64_t word : words) {
    state = (state ^ word) * 0x9e3779b97f4a7c15;
    state ^= state >> 29;
  }
  return state;
}

/// A launch's arguments, with each lambda's captures in its place.
struct Operands {
  Vector<const void *> addresses;
  /// Of their types.
  uint64_t identity = 0;
};

struct ClosureKind {
  uint64_t (*identity)();
  void (*unpack)(const unsigned char *closure, Operands &out);
};

/// Null unless `T` is a lambda with a tag. Set before `main`.
template <class T> struct Known {
  static const ClosureKind *kind;
};
template <class T> const ClosureKind *Known<T>::kind = nullptr;

/// A number for each type. A lambda has that of its Site.
template <class T> struct Identity {
  static uint64_t get() {
    return Known<T>::kind ? Known<T>::kind->identity()
                          : reinterpret_cast<uintptr_t>(&Known<T>::kind);
  }
};
template <class T> struct Identity<const T> {
  static uint64_t get() { return mixed({1, Identity<T>::get()}); }
};
template <class T> struct Identity<T &> {
  static uint64_t get() { return mixed({2, Identity<T>::get()}); }
};
template <class T> struct Identity<T &&> {
  static uint64_t get() { return mixed({3, Identity<T>::get()}); }
};
template <uint32_t Number, class... Arguments>
struct Identity<Site<Number, Arguments...>> {
  static uint64_t get() {
    return mixed({4, Number, Identity<Arguments>::get()...});
  }
};

template <class T> struct Unrestricted {
  using Type = T;
};
template <class T> struct Unrestricted<T *__restrict__> {
  using Type = T *;
};
template <class T>
using Plain =
    typename Unrestricted<std::remove_cv_t<std::remove_reference_t<T>>>::Type;

template <class T> uint64_t withType(uint64_t identity) {
  return mixed({identity, Identity<Plain<T>>::get()});
}

template <class T> constexpr bool isFolded(const Folded<T> *) { return true; }
constexpr bool isFolded(const volatile void *) { return false; }

template <class T> void addOperand(const void *address, Operands &out) {
  if (isFolded((const Plain<T> *)nullptr))
    return;
  if (const ClosureKind *kind = Known<Plain<T>>::kind)
    return kind->unpack(static_cast<const unsigned char *>(address), out);
  out.addresses.add(address);
  out.identity = withType<T>(out.identity);
}

template <class Closure, class AnySite, class... Captures> struct Tagged {
  static const bool isKnown;

  static bool announce() {
    static const ClosureKind kind = {Identity<AnySite>::get, unpack};
    Known<Closure>::kind = &kind;
    return true;
  }

private:
  /// Moves `end` past one capture, and returns where that starts.
  template <class T> static size_t next(size_t &end) {
    end = (end + alignof(T) - 1) / alignof(T) * alignof(T) + sizeof(T);
    return end - sizeof(T);
  }

  static void unpack(const unsigned char *closure, Operands &out) {
    size_t end = 0;
    (void)closure;
    (void)std::initializer_list<int>{
        (addOperand<Captures>(closure + next<Captures>(end), out), 0)...};
    // No wrapper takes the operands of a closure with another layout.
    if (end > sizeof(Closure))
      out.identity = withType<Closure>(out.identity);
  }
};
template <class Closure, class AnySite, class... Captures>
const bool Tagged<Closure, AnySite, Captures...>::isKnown = announce();

template <class AnySite, class... Captures> struct Tag {
  template <class Closure> operator Closure() const {
    (void)&Tagged<Closure, AnySite, Captures...>::isKnown;
    __builtin_unreachable();
  }
};

template <class AnySite, class... Captures>
Tag<AnySite, Captures...> tag(const Captures &...) {
  return {};
}

/// No constant, as nvcc could then drop the tag.
inline bool never() { return false; }

} // namespace detail
} // namespace ksplit2

#endif

// What the runtime would take from the standard library. An -I folder is
// searched before that, and may hold a program named `compare` or `list`. So
// the runtime includes only C's headers, and those that cuda_runtime.h does.
#ifndef KSPLIT2_RUNTIME_BASICS_H
#define KSPLIT2_RUNTIME_BASICS_H

#include <initializer_list>
#include <new>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <type_traits>
#include <utility>

namespace ksplit2 {
namespace detail {

template <class T> T lesser(T a, T b) { return b < a ? b : a; }
template <class T> T greater(T a, T b) { return a < b ? b : a; }

template <class T> class Vector {
public:
  Vector() = default;
  Vector(const Vector &other) { append(other.begin(), other.size()); }
  Vector(Vector &&other) noexcept { swap(other); }
  Vector &operator=(Vector other) noexcept {
    swap(other);
    return *this;
  }
  ~Vector() {
    shrink(0);
    ::operator delete(static_cast<void *>(elements));
  }

  size_t size() const { return count; }
  bool empty() const { return count == 0; }
  T *begin() const { return elements; }
  T *end() const { return elements + count; }
  T &operator[](size_t index) const { return elements[index]; }
  T &back() const { return elements[count - 1]; }

  void add(T value) {
    reserve(count + 1);
    new (static_cast<void *>(elements + count++)) T(std::move(value));
  }
  void append(const T *values, size_t length) {
    reserve(count + length);
    copy(values, length, std::is_arithmetic<T>());
  }
  /// The new elements have no value.
  void grow(size_t length) {
    static_assert(std::is_arithmetic<T>::value, "nothing is constructed");
    reserve(length);
    count = length;
  }
  void shrink(size_t length) {
    while (count > length)
      elements[--count].~T();
  }
  void remove(size_t index) {
    for (; index + 1 < count; ++index)
      elements[index] = std::move(elements[index + 1]);
    shrink(count - 1);
  }

private:
  struct Slot {
    T value;
  };

  void swap(Vector &other) noexcept {
    std::swap(elements, other.elements);
    std::swap(count, other.count);
    std::swap(capacity, other.capacity);
  }
  void copy(const T *values, size_t length, std::true_type) {
    if (length)
      memcpy(end(), values, length * sizeof(Slot));
    count += length;
  }
  void copy(const T *values, size_t length, std::false_type) {
    for (size_t index = 0; index < length; ++index)
      add(values[index]);
  }
  void reserve(size_t length) {
    if (length <= capacity)
      return;
    Vector larger;
    larger.capacity = greater<size_t>(length, 2 * capacity + 16);
    larger.elements =
        static_cast<T *>(::operator new(larger.capacity * sizeof(Slot)));
    for (T &each : *this)
      new (static_cast<void *>(larger.elements + larger.count++))
          T(std::move(each));
    swap(larger);
  }

  T *elements = nullptr;
  size_t count = 0;
  size_t capacity = 0;
};

/// Has no destructor, as a static destructor may launch a kernel.
struct Mutex {
  pthread_mutex_t handle = PTHREAD_MUTEX_INITIALIZER;
};

class Lock {
public:
  Lock() = default;
  explicit Lock(Mutex &mutex) { acquire(mutex); }
  ~Lock() { release(); }
  Lock(const Lock &) = delete;
  Lock &operator=(const Lock &) = delete;

  void acquire(Mutex &mutex) {
    pthread_mutex_lock(&mutex.handle);
    held = &mutex;
  }
  void release() {
    if (held)
      pthread_mutex_unlock(&held->handle);
    held = nullptr;
  }

private:
  Mutex *held = nullptr;
};

class AtomicInt {
public:
  int load() const { return __atomic_load_n(&value, __ATOMIC_ACQUIRE); }
  void store(int next) { __atomic_store_n(&value, next, __ATOMIC_RELEASE); }

private:
  int value = 0;
};

} // namespace detail
} // namespace ksplit2

#endif

// What a block keeps in scratch besides its warps' frames: its shared memory
// between stages, and the arrays that are too large for its threads' stacks.
#ifndef KSPLIT2_RUNTIME_BLOCK_MEMORY_CUH
#define KSPLIT2_RUNTIME_BLOCK_MEMORY_CUH

#include "frame.cuh"

/// Declares shared memory, and fills it from the member of `kept` of that name.
#define KSPLIT2_RESTORE_SHARED(name, kept)                                     \
  __shared__ decltype((kept).name) name;                                       \
  ::ksplit2::Team().copyAndWait(name, (kept).name)

namespace ksplit2 {

/// Shared memory that was declared elsewhere, under the user's type.
template <class T, class Room> __device__ T &sharedAs(Room &room) {
  static_assert(sizeof(T) <= sizeof(Room) && alignof(T) <= alignof(Room),
                "run ksplit again");
  return reinterpret_cast<T &>(room);
}

/// Threads of a block that copy its shared memory together.
class Team {
public:
  /// All threads of the block.
  __device__ Team()
      : rank(detail::threadInBlock()), size(detail::threadsInBlock()) {}

  /// Those that have not exited. Waits for them, as a barrier does.
  __device__ static Team gather(unsigned &tickets) {
    Team team;
    unsigned present = meet();
    if (present == team.size)
      return team;
    (void)atomicExch(&tickets, 0u);
    meet();
    team.rank = atomicAdd(&tickets, 1u);
    team.size = present;
    return team;
  }

  template <class To, class From>
  __device__ void copy(const volatile To &to, const volatile From &from) const {
    constexpr size_t kBytes =
        sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From);
    constexpr size_t kAlignment =
        alignof(To) < alignof(From) ? alignof(To) : alignof(From);
    using Word =
        std::conditional_t<(kBytes | kAlignment) % sizeof(uint4) == 0, uint4,
                           typename detail::WordFor<kBytes, kAlignment>::Type>;
    copyWords<Word>(detail::bytesOf(to), detail::bytesOf(from), 0, kBytes);
  }

  /// For dynamic shared memory.
  __device__ void copy(void *to, const void *from, unsigned bytes) const {
    copyWords<uint4>(to, from, 0, bytes);
    copyWords<unsigned char>(to, from, bytes - bytes % sizeof(uint4), bytes);
  }

  /// A copy after which all of them see shared memory as it was saved.
  template <class... Operands>
  __device__ void copyAndWait(Operands &&...operands) const {
    copy(operands...);
    __syncthreads();
  }

private:
  /// Counts the threads. __syncthreads_count would not wait for lanes that come
  /// by another path.
  __device__ static unsigned meet() {
#ifdef __CUDA_ARCH__
    unsigned present = 0;
    asm volatile("barrier.red.popc.u32 %0, 0, 1;" : "=r"(present) : : "memory");
    return present;
#else
    return unsigned(__syncthreads_count(1));
#endif
  }

  template <class Word>
  __device__ void copyWords(void *to, const void *from, unsigned first,
                            unsigned bytes) const {
    for (unsigned index = first + rank; index < bytes / sizeof(Word);
         index += size)
      static_cast<Word *>(to)[index] = static_cast<const Word *>(from)[index];
  }

  unsigned rank;
  unsigned size;
};

/// An array whose elements alternate with those of the block's other threads.
template <class T> struct Interleaved {
  __device__ static T &at(unsigned char *first) {
    return *reinterpret_cast<T *>(first);
  }
};

template <class Row, size_t Count> class Interleaved<Row[Count]> {
public:
  __device__ static Interleaved at(unsigned char *first) {
    Interleaved made;
    made.first = first;
    return made;
  }
  template <class Index>
  __device__ decltype(auto) operator[](Index index) const {
    return Interleaved<Row>::at(first + size_t(index) * sizeof(Row) *
                                            detail::threadsInBlock());
  }

private:
  unsigned char *first;
};

/// The arrays of this thread. Each is `offset` bytes a thread from their start.
class Arrays {
public:
  __device__ explicit Arrays(unsigned char *start) : start(start) {}

  template <class T, size_t Stride>
  __device__ T &contiguous(size_t offset, bool clears) const {
    unsigned char *own = all(offset) + detail::threadInBlock() * Stride;
    if (clears)
      clear<std::remove_all_extents_t<T>>(own, sizeof(T), 1);
    return *reinterpret_cast<T *>(own);
  }

  template <class T>
  __device__ Interleaved<T> interleaved(size_t offset, bool clears) const {
    using Element = std::remove_all_extents_t<T>;
    unsigned char *own =
        all(offset) + detail::threadInBlock() * sizeof(Element);
    if (clears)
      clear<Element>(own, sizeof(T), detail::threadsInBlock());
    return Interleaved<T>::at(own);
  }

private:
  __device__ unsigned char *all(size_t offset) const {
    return start + offset * detail::threadsInBlock();
  }
  template <class Element>
  __device__ static void clear(unsigned char *first, size_t bytes,
                               size_t step) {
    for (size_t index = 0; index < bytes / sizeof(Element); ++index)
      reinterpret_cast<Element *>(first)[index * step] = Element();
  }

  unsigned char *start;
};

} // namespace ksplit2

#endif

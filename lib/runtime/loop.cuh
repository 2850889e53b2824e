// What a library's call does with the user's callable. Each file in libraries/
// has functions with the names and the parameters of a library's own, which
// return a Loop. ksplit reads the same files to make the stages.
#ifndef KSPLIT2_RUNTIME_LOOP_CUH
#define KSPLIT2_RUNTIME_LOOP_CUH

#include <cuda_runtime.h>
#include <stdint.h>
#include <type_traits>
#include <utility>

/// Declares a name, so that a call which no description fits goes to the
/// library.
#define KSPLIT2_DESCRIBES(name)                                                \
  namespace ksplit2 {                                                          \
  namespace libraries {                                                        \
  template <class Never> typename Never::None name();                          \
  }                                                                            \
  }

namespace ksplit2 {

/// A loop has one thread for each item. Zero stands for too many as well.
template <class Number> unsigned itemCount(Number count) {
  return count > 0 && uint64_t(count) <= INT32_MAX ? unsigned(count) : 0;
}

/// The indices in a box.
template <class Index, int Rank, bool LastIsFastest = false> struct Indices {
  unsigned count;
  unsigned extents[Rank];
  Index first[Rank];

  /// Up to, but not including, `high`.
  template <class Low, class High> Indices(const Low &low, const High &high) {
    count = 1;
    for (int axis = 0; axis < Rank; ++axis) {
      first[axis] = Index(low[axis]);
      extents[axis] = itemCount(high[axis] > low[axis]
                                    ? uint64_t(high[axis]) - uint64_t(low[axis])
                                    : 0);
      count = itemCount(uint64_t(count) * extents[axis]);
    }
  }

  template <int Axis> __device__ Index index(unsigned item) const {
    constexpr int kFaster = LastIsFastest ? Rank - 1 - Axis : Axis;
    const unsigned rest = beyond(std::integral_constant<int, kFaster>(), item);
    return Index(first[Axis] +
                 Index(kFaster == Rank - 1 ? rest : rest % extents[Axis]));
  }

private:
  __device__ unsigned beyond(std::integral_constant<int, 0>,
                             unsigned item) const {
    return item;
  }
  template <int Faster>
  __device__ unsigned beyond(std::integral_constant<int, Faster>,
                             unsigned item) const {
    return beyond(std::integral_constant<int, Faster - 1>(), item) /
           extents[LastIsFastest ? Rank - Faster : Faster - 1];
  }
};

template <class Index> Indices<Index, 1> interval(Index low, Index high) {
  const Index lows[] = {low};
  const Index highs[] = {high};
  return {lows, highs};
}

/// The callable takes a `Tag` before its indices.
template <class Tag, class AnyIndices> struct TaggedIndices : AnyIndices {
  explicit TaggedIndices(const AnyIndices &cells) : AnyIndices(cells) {}
};

/// One thread calls it for each of a cell's components, in order.
template <class Number, class AnyIndices> struct Components : AnyIndices {
  Components(const AnyIndices &cells, Number number)
      : AnyIndices(cells), components(number) {}
  Number components;
};

/// The callable takes `first[item]`.
template <class First> struct Items {
  unsigned count;
  First first;
};
/// Its result goes to `results[item]`.
template <class First, class Results> struct Mapped {
  unsigned count;
  First first;
  Results results;
};
template <class First, class Second, class Results> struct Zipped {
  unsigned count;
  First first;
  Second second;
  Results results;
};

/// Of the library's kernel: its block, and whether it copies the callable.
template <unsigned BlockThreads, bool CopiesBody> struct Way {
  static constexpr unsigned kBlockThreads = BlockThreads;
};

/// `Body` is const if the library calls it so. `Around` stands for the rest of
/// the call: `begin()` comes before the stages, and `end()` after them, with
/// the call's result.
template <class AnyWay, class Range, class Body, class Around> struct Loop {
  Range range;
  const Body &body;
  cudaStream_t stream;
  /// The call returns only once the GPU has ended.
  bool waits;
  /// If not, the library makes this call.
  bool applies;
  Around around;
};

} // namespace ksplit2

#endif

// What the lanes of a team hand each other. A lane sets its own, and `fetch`
// gives all of them one lane's.
#ifndef KSPLIT2_RUNTIME_MAPPINGS_HANDOVERS_CUH
#define KSPLIT2_RUNTIME_MAPPINGS_HANDOVERS_CUH

#include "../threads.cuh"

namespace ksplit2 {

/// Says that a lane came by a point of its iteration.
class Mark {
public:
  /// Of words in a List.
  static constexpr size_t kCount = 1;

  __device__ void set() { own = true; }
  __device__ bool isSet() const { return fetched; }

  template <class Team> __device__ void fetch(const Team &lanes, int lane) {
    if (lane == 0)
      all = lanes.votesFor(own);
    fetched = all >> lane & 1;
  }

private:
  template <int, int> friend class List;

  bool own = false;
  bool fetched = false;
  unsigned all = 0;
};

namespace detail {

template <size_t Bytes> struct Words {
  static constexpr size_t kCount = (Bytes + 3) / 4;

  template <class Team>
  __device__ __forceinline__ void fetch(const Team &lanes, int lane) {
#pragma unroll
    for (size_t each = 0; each < kCount; ++each)
      fetched[each] = lanes.wordOf(lane, own[each]);
  }

  unsigned own[kCount] = {};
  unsigned fetched[kCount] = {};
};

} // namespace detail

/// A value that one lane saves for all.
template <class T> class Handover : public detail::Words<sizeof(T)> {
public:
  __device__ void save(const T &value) {
    memcpy(this->own, detail::bytesOf(value), sizeof(T));
  }
  /// Also for a constant, whose first value this is.
  __device__ void restore(const T &value) const {
    memcpy(detail::bytesOf(value), this->fetched, sizeof(T));
  }
  template <class Value = std::remove_cv_t<T>> __device__ Value get() const {
    Value value;
    memcpy(&value, this->fetched, sizeof value);
    return value;
  }
  /// What this lane has saved.
  template <class Value = std::remove_cv_t<T>> __device__ Value saved() const {
    Value value;
    memcpy(&value, this->own, sizeof value);
    return value;
  }
};

/// The part of a local array that one iteration may write: `Count` pieces of
/// `Bytes`, `Step` apart, from byte `Scale * counter + First` on.
template <int Bytes, int Scale, int First, int Count = 1, int Step = 0>
class Cells {
public:
  template <class Array>
  __device__ __forceinline__ Cells(const Array &array, int64_t counter) {
#pragma unroll
    for (int each = 0; each < Count; ++each)
      if (holds<Array>(counter, each))
        memcpy(pieces[each].own, at(array, counter, each), Bytes);
  }

  template <class Array>
  __device__ __forceinline__ void restore(const Array &array,
                                          int64_t counter) const {
#pragma unroll
    for (int each = 0; each < Count; ++each)
      if (holds<Array>(counter, each))
        memcpy(at(array, counter, each), pieces[each].fetched, Bytes);
  }

  template <class Team>
  __device__ __forceinline__ void fetch(const Team &lanes, int lane) {
    lanes.fetch(lane, pieces);
  }

private:
  __device__ static uint64_t offsetOf(int64_t counter, int piece) {
    return uint64_t(counter) * uint64_t(Scale) + uint64_t(First + piece * Step);
  }

  /// An iteration that writes nothing may lie outside the array.
  template <class Array>
  __device__ static bool holds(int64_t counter, int piece) {
    return offsetOf(counter, piece) <= sizeof(Array) - Bytes;
  }

  template <class Array>
  __device__ static void *at(const Array &array, int64_t counter, int piece) {
    constexpr int kAll = Scale | First | Step | int(alignof(Array));
    return __builtin_assume_aligned(
        detail::bytesOf(array) + offsetOf(counter, piece), kAll & -kAll);
  }

  detail::Words<Bytes> pieces[Count];
};

/// Stands in for a short local array of which an iteration uses only element
/// `Scale * counter + First`. A lane's own index would put the array on the
/// stack.
template <class T, int Scale, int First> class Element {
public:
  template <size_t Count>
  __device__ __forceinline__ Element(const T (&array)[Count], int64_t counter) {
#pragma unroll
    for (size_t each = 0; each < Count; ++each)
      value = each == 0 || each == indexOf(counter) ? array[each] : value;
  }

  template <class Index> __device__ T &operator[](Index) { return value; }

  template <class Team>
  __device__ __forceinline__ void fetch(const Team &lanes, int lane) {
    handed.save(value);
    handed.fetch(lanes, lane);
  }

  template <size_t Count>
  __device__ __forceinline__ void restore(T (&array)[Count],
                                          int64_t counter) const {
    if (indexOf(counter) < Count)
      array[indexOf(counter)] = handed.get();
  }

  /// For an array of which the lane never reads another element. With all of
  /// them alike, the compiler needs to choose none.
  template <size_t Count>
  __device__ __forceinline__ void keep(T (&array)[Count]) const {
#pragma unroll
    for (T &element : array)
      element = value;
  }

private:
  __device__ static uint32_t indexOf(int64_t counter) {
    return uint32_t(counter) * uint32_t(Scale) + uint32_t(First);
  }

  T value = T();
  Handover<T> handed;
};

template <int Scale, int First, class T, size_t Count>
__device__ __forceinline__ Element<std::remove_cv_t<T>, Scale, First>
elementOf(T (&array)[Count], int64_t counter) {
  return {array, counter};
}

/// How many entries a lane has added to its List in one inner loop.
class Entries : public detail::Words<sizeof(int)> {
public:
  /// Counts off so many of the fetched lane's, if there are that many left.
  __device__ bool take(unsigned count) {
    bool areThere = fetched[0] >= count;
    fetched[0] -= areThere ? count : 0;
    return areThere;
  }
};

/// The handovers of inner loops, in `Bytes` of shared memory for each of a
/// block's `Threads`.
template <int Bytes, int Threads> class List {
public:
  template <class... Values>
  __device__ __forceinline__ void add(Entries &entries, Values &...values) {
    int words = 0;
    KSPLIT2_UNUSED int sizes[] = {0, words += int(Values::kCount)...};
    ++entries.own[0];
    if (used + words > kWords)
      return overflow.set();
    KSPLIT2_UNUSED int inOrder[] = {0, (addOne(values), 0)...};
  }

  template <class Team>
  __device__ __forceinline__ void fetch(const Team &lanes, int lane) {
    overflow.fetch(lanes, lane);
    next = room() + threadIdx.x - lanes.index + lane;
  }
  /// The fetched lane's list is then of no use.
  __device__ bool hasOverflowed() const { return overflow.isSet(); }
  template <class... Values>
  __device__ __forceinline__ void take(Values &...values) {
    KSPLIT2_UNUSED int inOrder[] = {0, (takeOne(values), 0)...};
  }

private:
  static constexpr int kWords = Bytes / 4;

  /// A lane's words are a row apart, so that lanes write to different banks.
  __device__ static unsigned *room() {
    __shared__ unsigned words[kWords * Threads];
    return words;
  }

  __device__ __forceinline__ void addWord(unsigned word) {
    room()[used++ * Threads + threadIdx.x] = word;
  }
  __device__ __forceinline__ unsigned takeWord() {
    unsigned word = *next;
    next += Threads;
    return word;
  }

  template <size_t Size>
  __device__ __forceinline__ void addOne(const detail::Words<Size> &value) {
#pragma unroll
    for (unsigned word : value.own)
      addWord(word);
  }
  template <size_t Size>
  __device__ __forceinline__ void takeOne(detail::Words<Size> &value) {
#pragma unroll
    for (unsigned &word : value.fetched)
      word = takeWord();
  }

  __device__ void addOne(Mark &mark) {
    addWord(mark.own);
    mark.own = false;
  }
  __device__ void takeOne(Mark &mark) { mark.fetched = takeWord(); }

  Mark overflow;
  int used = 0;
  const unsigned *next = nullptr;
};

} // namespace ksplit2

#endif

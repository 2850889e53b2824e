// Stages in which a team of neighbouring lanes stands in for each thread.
//
//   for (int j = 0; j < n; ++j) {
//     Handover<float> term;
//     auto share = lanes.share(j, 1);          // each lane has a j of its own
//     if (share.takesPart(j < n))
//       term.save(heavy(j));
//     for (int turn = 0; turn < 8; ++turn)
//       if (share.enters(turn, term))          // all have that lane's j and
//       term
//         sum += term.get();
//     share.end();                             // all have the last j
//   }
#ifndef KSPLIT2_RUNTIME_MAPPINGS_TEAM_CUH
#define KSPLIT2_RUNTIME_MAPPINGS_TEAM_CUH

#include "../threads.cuh"
#include "grid.cuh"

namespace ksplit2 {

/// A warp holds whole teams, and its other lanes are spare.
template <int Size, class Frame = NoFrame> class Teams : public Threads<Frame> {
public:
  Teams(const Launch &launch, const Batch &batch, Frame *frames)
      : Threads<Frame>(launch, batch, frames) {}

  unsigned blocksOf(unsigned threads) const {
    unsigned teams = threads / kLanes * kTeamsEach;
    return (this->slots + teams - 1) / teams;
  }

  __device__ bool isSpare() const {
    return threadIdx.x % kLanes >= kTeamsEach * Size ||
           !this->isUsed(ownSlot());
  }
  __device__ ksplit2::Thread<Frame> own() const {
    return this->threadIn(ownSlot());
  }

private:
  static constexpr unsigned kTeamsEach = kLanes / Size;

  __device__ static unsigned ownSlot() {
    unsigned warp = blockIdx.x * (blockDim.x / kLanes) + threadIdx.x / kLanes;
    return warp * kTeamsEach + threadIdx.x % kLanes / Size;
  }
};

template <int Size, class Counter> class Share;

/// One thread's team, as one of its lanes sees it.
template <int Size> class Lanes {
public:
  __device__ Lanes()
      : index(threadIdx.x % kLanes % Size),
        first(Size == kLanes ? 0 : threadIdx.x % kLanes - index) {}

  __device__ bool isFirst() const { return index == 0; }
  /// Also orders their accesses of memory.
  __device__ void sync() const { __syncwarp(mask()); }

  __device__ unsigned wordOf(int lane, unsigned word) const {
    return __shfl_sync(mask(), word, first + lane);
  }
  /// A bit for each lane, from the lowest on.
  __device__ unsigned votesFor(bool holds) const {
    return (__ballot_sync(mask(), holds) & mask()) >> first;
  }

  /// `before`, and each lane's `own`.
  template <class Integer>
  __device__ __forceinline__ Integer sumOf(Integer own, Integer before) const {
    using Wrapping = std::make_unsigned_t<Integer>;
    auto sum = Wrapping(own);
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    sum = sizeof sum == sizeof(unsigned)
              ? Wrapping(__reduce_add_sync(mask(), unsigned(sum)))
              : shuffledSumOf(sum);
#else
    sum = shuffledSumOf(sum);
#endif
    return Integer(Wrapping(before) + sum);
  }

  template <class Wrapping>
  __device__ __forceinline__ Wrapping shuffledSumOf(Wrapping sum) const {
#pragma unroll
    for (int reach = 1; reach < Size; reach *= 2) {
      bool isInTeam = index + reach < Size;
      Wrapping other =
          __shfl_sync(mask(), sum, first + index + isInTeam * reach);
      sum += isInTeam ? other : 0;
    }
    return __shfl_sync(mask(), sum, first);
  }

  /// Each of `values` becomes what `lane` has saved in it.
  template <class... Values>
  __device__ __forceinline__ void fetch(int lane, Values &...values) const {
    KSPLIT2_UNUSED int inOrder[] = {0, (fetchOne(lane, values), 0)...};
  }
  template <class... Values>
  __device__ __forceinline__ void followFirst(Values &...values) const {
    fetch(0, values...);
  }

  template <class Counter>
  __device__ Share<Size, Counter> share(Counter &counter, int stride) const {
    return {*this, counter, stride};
  }

  /// The team's copy of local array `Number`, in a block of `Block` threads.
  template <class Array, int Block, int Number>
  __device__ __forceinline__ Array &common() const {
    // Each team starts in the banks that follow the last one's.
    constexpr size_t kBanks = 128;
    constexpr size_t kRow = Size * alignof(Array) % kBanks;
    constexpr size_t kStride =
        sizeof(Array) + (kBanks + kRow - sizeof(Array) % kBanks) % kBanks;
    constexpr unsigned kTeamsEach = kLanes / Size;
    struct alignas(Array) Room {
      unsigned char bytes[kStride];
    };
    __shared__ Room rooms[Block / kLanes * kTeamsEach];
    return reinterpret_cast<Array &>(
        rooms[threadIdx.x / kLanes * kTeamsEach + first / Size]);
  }

  template <class Array> __device__ void clear(Array &array) const {
    using Element = std::remove_all_extents_t<Array>;
    auto *elements = reinterpret_cast<Element *>(&array);
    sync();
    for (size_t each = index; each < sizeof(Array) / sizeof(Element);
         each += Size)
      elements[each] = Element();
    sync();
  }

  const int index;

private:
  __device__ unsigned mask() const { return ~0U >> (kLanes - Size) << first; }

  template <class Value>
  __device__ __forceinline__ void fetchOne(int lane, Value &value) const {
    value.fetch(*this, lane);
  }
  template <class Value, size_t Count>
  __device__ __forceinline__ void fetchOne(int lane,
                                           Value (&values)[Count]) const {
#pragma unroll
    for (size_t each = 0; each < Count; ++each)
      fetchOne(lane, values[each]);
  }

  const int first;
};

/// Some iterations of a loop, one for each lane.
template <int Size, class Counter> class Share {
public:
  __device__ Share(const Lanes<Size> &lanes, Counter &counter, int stride)
      : lanes(lanes), counter(counter), start(counter), stride(stride) {
    moveTo(lanes.index);
  }

  /// `goesOn` is the loop's test. It ends at the first lane that fails it.
  __device__ bool takesPart(bool goesOn) {
    unsigned failing = lanes.votesFor(!goesOn);
    return isAmong(failing ? __ffs(int(failing)) - 1 : Size);
  }
  /// For a loop of known length.
  __device__ bool isAmong(int iterations) {
    count = iterations;
    return iterations == Size || lanes.index < iterations;
  }

  /// Fetches first, so that the shuffles of many turns can be under way.
  template <class... Values>
  __device__ __forceinline__ bool enters(int turn, Values &...values) {
    lanes.fetch(turn, values...);
    moveTo(turn);
    return turn < count;
  }
  __device__ void end() { moveTo(count - 1); }

private:
  /// A lane past the loop's end may wrap around.
  __device__ void moveTo(int iteration) {
    using Wrapping = std::make_unsigned_t<Counter>;
    counter = Counter(Wrapping(start) + Wrapping(iteration * stride));
  }

  const Lanes<Size> &lanes;
  Counter &counter;
  const Counter start;
  const int stride;
  int count = Size;
};

/// Says that a lane came by a point of its iteration.
class Mark {
public:
  __device__ void set() { own = true; }
  __device__ bool isSet() const { return fetched; }

  template <class Team> __device__ void fetch(const Team &lanes, int lane) {
    if (lane == 0)
      all = lanes.votesFor(own);
    fetched = all >> lane & 1;
  }

private:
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

/// Returns an integer sum, and starts it anew for a lane's own terms.
template <class Integer> __device__ Integer takeSum(Integer &sum) {
  Integer before = sum;
  sum = 0;
  return before;
}

/// The stage's last parameter takes the Teams.
template <int Size, class Frame, class Stage, class... Arguments>
void launchInTeams(const Grid<Frame> &grid, unsigned block, Stage stage,
                   Arguments &...arguments) {
  Teams<Size, Frame> teams(grid.whole, grid.batch, grid.frames);
  grid.send(stage, teams.blocksOf(block), block, 0, arguments..., teams);
}

} // namespace ksplit2

#endif

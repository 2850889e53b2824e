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
#include "handovers.cuh"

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
    unsigned warp = threadIdx.x / kLanes;
    // The compiler then knows that the warp's lanes branch alike.
    if (Size == kLanes)
      warp = __shfl_sync(~0U, warp, 0);
    warp += blockIdx.x * (blockDim.x / kLanes);
    return warp * kTeamsEach + threadIdx.x % kLanes / Size;
  }
};

template <class Team, class Counter> class Share;

/// One thread's team, as one of its lanes sees it. `InStep` if all teams of a
/// warp that have not returned come to the same exchanges.
template <int Size, bool InStep = false> class Lanes {
public:
  static constexpr int kSize = Size;

  __device__ Lanes()
      : index(threadIdx.x % kLanes % Size),
        first(Size == kLanes ? 0 : threadIdx.x % kLanes - index) {}

  __device__ bool isFirst() const { return index == 0; }
  /// Also orders their accesses of memory.
  __device__ void sync() const { __syncwarp(meeting()); }

  __device__ unsigned wordOf(int lane, unsigned word) const {
    return __shfl_sync(meeting(), word, first + lane);
  }
  /// A bit for each lane, from the lowest on.
  __device__ unsigned votesFor(bool holds) const {
    return (__ballot_sync(meeting(), holds) & mask()) >> first;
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
          __shfl_sync(meeting(), sum, first + index + isInTeam * reach);
      sum += isInTeam ? other : 0;
    }
    return __shfl_sync(meeting(), sum, first);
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
  __device__ Share<Lanes, Counter> share(Counter &counter, int stride) const {
    return {*this, counter, stride};
  }

  /// The team's copy of local array `Number`, in a block of `Block` threads.
  template <class Array, int Block, int Number>
  __device__ __forceinline__ Array &common() const {
    // Each team starts in the banks that follow the last one's.
    constexpr size_t kBanks = 128;
    // One load can then take this much.
    constexpr size_t kWidest = alignof(Array) > 16 ? alignof(Array) : 16;
    constexpr size_t kRow =
        (Size * alignof(Array) + kWidest - 1) / kWidest * kWidest % kBanks;
    constexpr size_t kStride =
        sizeof(Array) + (kBanks + kRow - sizeof(Array) % kBanks) % kBanks;
    constexpr unsigned kTeamsEach = kLanes / Size;
    struct alignas(kWidest) Room {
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
  /// A mask that differs between lanes is checked at every use. Before sm_70, a
  /// mask may not name lanes that have returned.
  __device__ unsigned meeting() const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
    return mask();
#else
    return InStep ? ~0U : mask();
#endif
  }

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
template <class Team, class Counter> class Share {
public:
  __device__ Share(const Team &lanes, Counter &counter, int stride)
      : lanes(lanes), counter(counter), start(counter), stride(stride) {
    moveTo(lanes.index);
  }

  /// `goesOn` is the loop's test. It ends at the first lane that fails it.
  __device__ bool takesPart(bool goesOn) {
    unsigned failing = lanes.votesFor(!goesOn);
    count = failing ? __ffs(int(failing)) - 1 : Team::kSize;
    // The count takes longer, and the iteration need not wait for it.
    return failing << (kLanes - 1 - lanes.index) == 0;
  }
  /// For a loop of known length.
  __device__ bool isAmong(int iterations) {
    count = iterations;
    return iterations == Team::kSize || lanes.index < iterations;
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

  const Team &lanes;
  Counter &counter;
  const Counter start;
  const int stride;
  int count = Team::kSize;
};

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

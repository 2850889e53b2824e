// A counting sort of a batch's threads, on the device. The range of the keys is
// found at each launch, so the host knows nothing of them and waits for
// nothing. Whatever the keys are, each thread that left one gets exactly one
// position.
#ifndef KSPLIT2_RUNTIME_SORTING_CUH
#define KSPLIT2_RUNTIME_SORTING_CUH

#include "launch.cuh"

namespace ksplit2 {
namespace detail {

constexpr unsigned kSortThreads = 1024;
constexpr unsigned kSortItems = 4;
/// The threads that one block sorts, or counts.
constexpr unsigned kSortGroup = kSortThreads * kSortItems;
constexpr unsigned kNobody = ~0u;
constexpr float kLargestKey = 1e30F;

struct KeyPair {
  float first;
  float second;

  __device__ bool isPresent() const { return first > -2 * kLargestKey; }
};

/// Each figure is a maximum, so that one reduction finds them all.
struct KeyRange {
  enum { kBelowFirst, kFirst, kBelowSecond, kSecond, kFraction, kFigures };
  float most[kFigures];

  __device__ KeyRange() {
    for (float &figure : most)
      figure = -kLargestKey;
  }
  __device__ void raise(int figure, float value) {
    most[figure] = value > most[figure] ? value : most[figure];
  }
  __device__ void add(KeyPair key) {
    if (!key.isPresent())
      return;
    raise(kBelowFirst, -key.first);
    raise(kFirst, key.first);
    raise(kBelowSecond, -key.second);
    raise(kSecond, key.second);
    raise(kFraction, key.first - floorf(key.first));
  }
  __device__ void joinWarp() {
    for (int figure = 0; figure < kFigures; ++figure)
      for (int lanes = kLanes / 2; lanes > 0; lanes /= 2)
        raise(figure, __shfl_xor_sync(~0u, most[figure], lanes));
  }
  __device__ void joinBlock() {
    __shared__ float ofWarps[kFigures][kLanes];
    joinWarp();
    for (int figure = 0; figure < kFigures; ++figure)
      if (threadIdx.x % kLanes == 0)
        ofWarps[figure][threadIdx.x / kLanes] = most[figure];
    __syncthreads();
    for (int figure = 0; figure < kFigures; ++figure)
      most[figure] = ofWarps[figure][threadIdx.x % kLanes];
    joinWarp();
  }
};

/// Equal parts of one key's range. A key outside it gets the nearest.
struct KeyBins {
  float least;
  float scale;
  unsigned count;

  __device__ void span(float from, float to, unsigned most, bool isInteger) {
    float width = to - from;
    bool fits = !(width > 0) || (isInteger && width < float(most));
    least = from;
    count = !(width > 0) ? 1 : fits ? unsigned(width) + 1 : most;
    scale = fits ? 1 : float(most) / width;
  }
  __device__ unsigned of(float key) const {
    float bin = (key - least) * scale;
    return bin >= float(count - 1) ? count - 1 : bin > 0 ? unsigned(bin) : 0;
  }
};

struct Bins {
  KeyBins first;
  KeyBins second;
  /// The threads in all of them, once those are counted.
  unsigned threads;

  __device__ void span(const KeyRange &range, unsigned most) {
    constexpr unsigned kMostOfFirst = 64;
    float from = -range.most[KeyRange::kBelowSecond];
    float to = range.most[KeyRange::kSecond];
    first.span(-range.most[KeyRange::kBelowFirst], range.most[KeyRange::kFirst],
               to > from && most > kMostOfFirst ? kMostOfFirst : most,
               !(range.most[KeyRange::kFraction] > 0));
    second.span(from, to, most / first.count, false);
  }
  __device__ unsigned count() const { return first.count * second.count; }
  /// Large keys come first, so that long loops do not start last.
  __device__ unsigned of(KeyPair key) const {
    return !key.isPresent() ? kNobody
                            : count() - 1 - first.of(key.first) * second.count -
                                  second.of(key.second);
  }
};

/// What a sort keeps for one warp.
struct SortRows {
  union {
    float first[kLanes];
    unsigned bin[kLanes];
  };
  union {
    float second[kLanes];
    unsigned rank[kLanes];
  };
  /// The slot of the thread that runs here, or kNobody.
  unsigned order[kLanes];
  /// The first warp has the bins, and the others their counts.
  union {
    unsigned counts[kLanes];
    Bins bins;
  };
};

/// The rows in all frames of a batch. Slots are as in threads.cuh.
struct SortSpace : MappedThreads {
  unsigned char *firstRows;
  size_t frameBytes;
  unsigned slots;
  unsigned blockSlots;
  unsigned blockThreads;
  unsigned mostBins;

  __device__ SortRows &rows(unsigned slot) const {
    return *reinterpret_cast<SortRows *>(firstRows +
                                         slot / kLanes * frameBytes);
  }
  __device__ Bins &bins() const { return rows(0).bins; }
  __device__ unsigned &count(unsigned bin) const {
    return rows(bin + kLanes).counts[bin % kLanes];
  }
  __device__ unsigned &order(unsigned position) const {
    return rows(position).order[position % kLanes];
  }
  __device__ KeyPair key(unsigned slot) const {
    if (slot >= slots ||
        (blockThreads != blockSlots && slot % blockSlots >= blockThreads))
      return {-4 * kLargestKey, 0};
    return {rows(slot).first[slot % kLanes], rows(slot).second[slot % kLanes]};
  }
};

__device__ inline unsigned slotOfItem(unsigned item) {
  return blockIdx.x * kSortGroup + item * kSortThreads + threadIdx.x;
}

__device__ inline unsigned sumUpToLane(unsigned value) {
  for (int lanes = 1; lanes < int(kLanes); lanes *= 2) {
    unsigned lower = __shfl_up_sync(~0u, value, lanes);
    value += int(threadIdx.x % kLanes) >= lanes ? lower : 0;
  }
  return value;
}

/// The sum over the block's earlier threads. Adds that over all to `total`.
__device__ inline unsigned sumBefore(unsigned value, unsigned &total) {
  __shared__ unsigned ofWarps[kLanes];
  unsigned inWarp = sumUpToLane(value);
  __syncthreads();
  if (threadIdx.x % kLanes == kLanes - 1)
    ofWarps[threadIdx.x / kLanes] = inWarp;
  __syncthreads();
  unsigned own = ofWarps[threadIdx.x % kLanes];
  unsigned upToWarp = sumUpToLane(own);
  total += __shfl_sync(~0u, upToWarp, kLanes - 1);
  return __shfl_sync(~0u, upToWarp - own, int(threadIdx.x / kLanes)) + inWarp -
         value;
}

/// Counts a thread in device memory, and returns its rank. The lanes in the
/// first lane's bin share one atomic, as input may be in order already.
__device__ inline unsigned countInMemory(const SortSpace &space, unsigned bin) {
  unsigned lane = threadIdx.x % kLanes;
  bool isAlike = bin == __shfl_sync(~0u, bin, 0);
  unsigned alike = __ballot_sync(~0u, isAlike);
  unsigned rank = 0;
  if (bin != kNobody && (lane == 0 || !isAlike))
    rank = atomicAdd(&space.count(bin), isAlike ? unsigned(__popc(alike)) : 1u);
  unsigned start = __shfl_sync(~0u, rank, 0);
  return isAlike ? start + __popc(alike & ((1u << lane) - 1)) : rank;
}

// These are templates so that only a file with a sort compiles them. All but
// the first are the steps of a sort over the whole batch.
#define KSPLIT2_SORT_STEP                                                      \
  template <int = 0> static __global__ void __launch_bounds__(kSortThreads)

KSPLIT2_SORT_STEP sortGroups(SortSpace space) {
  __shared__ unsigned starts[kSortThreads];
  starts[threadIdx.x] = 0;
  KeyPair keys[kSortItems];
  KeyRange range;
  for (unsigned item = 0; item < kSortItems; ++item)
    range.add(keys[item] = space.key(slotOfItem(item)));
  range.joinBlock();
  Bins bins{};
  bins.span(range,
            space.mostBins < kSortThreads ? space.mostBins : kSortThreads);
  unsigned ranks[kSortItems] = {};
  for (unsigned item = 0; item < kSortItems; ++item)
    if (keys[item].isPresent())
      ranks[item] = atomicAdd(&starts[bins.of(keys[item])], 1u);
  __syncthreads();
  unsigned first = blockIdx.x * kSortGroup;
  unsigned end = first;
  starts[threadIdx.x] = first + sumBefore(starts[threadIdx.x], end);
  __syncthreads();
  for (unsigned item = 0; item < kSortItems; ++item) {
    unsigned slot = slotOfItem(item);
    if (keys[item].isPresent())
      space.order(starts[bins.of(keys[item])] + ranks[item]) = slot;
    if (slot >= end && slot < space.slots)
      space.order(slot) = kNobody;
  }
}

/// The first block takes the range from a sample. All clear the counts.
KSPLIT2_SORT_STEP sampleKeys(SortSpace space) {
  for (unsigned item = 0; item < kSortItems; ++item)
    if (slotOfItem(item) < space.mostBins)
      space.count(slotOfItem(item)) = 0;
  if (blockIdx.x != 0)
    return;
  KeyRange range;
  for (unsigned item = 0; item < kSortItems; ++item) {
    // By the golden ratio, so that no period in the keys hides any.
    uint64_t fraction = unsigned(slotOfItem(item) * 0x9e3779b9u);
    range.add(space.key(unsigned(fraction * space.slots >> 32)));
  }
  range.joinBlock();
  if (threadIdx.x == 0)
    space.bins().span(range, space.mostBins);
}

KSPLIT2_SORT_STEP countKeys(SortSpace space) {
  __shared__ unsigned counts[kSortThreads];
  const Bins bins = space.bins();
  // Few bins in device memory would make all threads wait for each other.
  bool areFew = bins.count() <= kSortThreads;
  counts[threadIdx.x] = 0;
  unsigned own[kSortItems];
  unsigned ranks[kSortItems] = {};
  for (unsigned item = 0; item < kSortItems; ++item)
    own[item] = bins.of(space.key(slotOfItem(item)));
  __syncthreads();
  for (unsigned item = 0; item < kSortItems; ++item)
    if (!areFew)
      ranks[item] = countInMemory(space, own[item]);
    else if (own[item] != kNobody)
      ranks[item] = atomicAdd(&counts[own[item]], 1u);
  __syncthreads();
  if (counts[threadIdx.x] != 0)
    counts[threadIdx.x] =
        atomicAdd(&space.count(threadIdx.x), counts[threadIdx.x]);
  __syncthreads();
  for (unsigned item = 0; item < kSortItems; ++item) {
    unsigned slot = slotOfItem(item);
    if (slot >= space.slots)
      return;
    space.rows(slot).bin[slot % kLanes] = own[item];
    space.rows(slot).rank[slot % kLanes] =
        ranks[item] + (own[item] < kSortThreads ? counts[own[item]] : 0);
  }
}

/// One block turns each count into its bin's first position.
KSPLIT2_SORT_STEP sumCounts(SortSpace space) {
  const unsigned bins = space.bins().count();
  unsigned total = 0;
  for (unsigned first = 0; first < bins; first += kSortGroup) {
    unsigned own = first + threadIdx.x * kSortItems;
    unsigned counts[kSortItems];
    unsigned sum = 0;
    for (unsigned item = 0; item < kSortItems; ++item)
      sum += counts[item] = own + item < bins ? space.count(own + item) : 0;
    unsigned start = total;
    start += sumBefore(sum, total);
    for (unsigned item = 0; item < kSortItems; start += counts[item++])
      if (own + item < bins)
        space.count(own + item) = start;
  }
  if (threadIdx.x == 0)
    space.bins().threads = total;
}

KSPLIT2_SORT_STEP placeThreads(SortSpace space) {
  unsigned positions[kSortItems];
  for (unsigned item = 0; item < kSortItems; ++item) {
    unsigned slot = slotOfItem(item);
    unsigned bin =
        slot < space.slots ? space.rows(slot).bin[slot % kLanes] : kNobody;
    positions[item] = bin == kNobody ? kNobody
                                     : space.count(bin) +
                                           space.rows(slot).rank[slot % kLanes];
  }
  const unsigned threads = space.bins().threads;
  for (unsigned item = 0; item < kSortItems; ++item) {
    unsigned slot = slotOfItem(item);
    if (positions[item] != kNobody)
      space.order(positions[item]) = slot;
    if (slot >= threads && slot < space.slots)
      space.order(slot) = kNobody;
  }
}

#undef KSPLIT2_SORT_STEP

} // namespace detail
} // namespace ksplit2

#endif

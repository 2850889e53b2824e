// Queues of suspended threads, so that a heavy arm runs in full warps. The host
// never reads a count: a stage's grid fills the device and strides over it.
#ifndef KSPLIT_RUNTIME_QUEUES_CUH
#define KSPLIT_RUNTIME_QUEUES_CUH

#include "device.cuh"
#include "launch.cuh"

namespace ksplit {

/// The scratch of one warp, in a plan with `Count` queues. Only its size is
/// used; the first row of all is the counts.
template <class Frame, unsigned Count> struct Queued {
  static_assert(Count <= kLanes, "the counts must fit in one row");
  unsigned rows[Count + 1][kLanes];
  Frame frame;
};

/// A thread of the user's grid, wherever it runs now.
template <class Frame> class Thread {
public:
  __device__ Thread(uint3 index, uint3 block, Frame &frame, unsigned lane)
      : index(index), block(block), frame(frame), lane(lane) {}

  const uint3 index;
  const uint3 block;
  Frame &frame;
  const unsigned lane;
  /// The queue that it joins when its stage returns, if any.
  int waitsIn = -1;
};

template <class Frame, unsigned Count> class Queues {
public:
  /// Empties the queues, on the launch's stream.
  Queues(const Launch &launch, const Batch &batch,
         Queued<Frame, Count> *scratch)
      : wholeGrid(batch.wholeGrid), wholeBlock(launch.block), batch(batch),
        blockSlots(unsigned(volume(launch.block) + kLanes - 1) / kLanes *
                   kLanes),
        slots(unsigned(volume(batch.grid)) * blockSlots),
        counts(reinterpret_cast<unsigned *>(scratch)) {
    (void)cudaMemsetAsync(counts, 0, Count * sizeof *counts, launch.stream);
  }

  dim3 wholeGrid;
  dim3 wholeBlock;

  /// The configuration of a stage that drains a queue.
  unsigned block() const {
    constexpr unsigned kLargest = 128;
    return volume(wholeBlock) < kLargest ? unsigned(volume(wholeBlock))
                                         : kLargest;
  }
  template <class... Parameters>
  unsigned grid(void (*stage)(Parameters...)) const {
    int resident = 1;
    (void)cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, stage,
                                                        int(block()), 0);
    unsigned filling = unsigned(resident > 1 ? resident : 1) *
                       detail::Device::current()->multiprocessors();
    unsigned needed = (slots + block() - 1) / block();
    return filling < needed ? filling : needed;
  }

  /// The first stage: runs `body` for this thread of `block`.
  template <class Body>
  __device__ __forceinline__ void start(uint3 block, Body body) const {
    unsigned slot =
        batch.position(block) * blockSlots + detail::threadInBlock();
    Thread<Frame> thread(threadIdx, block, frames()[slot / kLanes],
                         slot % kLanes);
    body(thread);
    append(thread.waitsIn, slot);
  }

  /// Runs `body` for each thread in `queue`. It may suspend them again only if
  /// `Suspends`.
  template <bool Suspends, class Body>
  __device__ __forceinline__ void drain(unsigned queue, Body body) const {
    for (unsigned first = blockIdx.x * blockDim.x; first < counts[queue];
         first += gridDim.x * blockDim.x) {
      unsigned slot = 0;
      int waitsIn = -1;
      if (first + threadIdx.x < counts[queue]) {
        slot = entries(queue)[first + threadIdx.x];
        uint3 block = unflatten(slot / blockSlots, batch.grid);
        Thread<Frame> thread(unflatten(slot % blockSlots, wholeBlock),
                             {batch.first.x + block.x, batch.first.y + block.y,
                              batch.first.z + block.z},
                             frames()[slot / kLanes], slot % kLanes);
        body(thread);
        waitsIn = thread.waitsIn;
      }
      if (Suspends)
        append(waitsIn, slot);
    }
  }

private:
  __device__ static uint3 unflatten(unsigned position, dim3 size) {
    if (size.y == 1 && size.z == 1)
      return {position, 0, 0};
    return {position % size.x, position / size.x % size.y,
            position / size.x / size.y};
  }

  __device__ unsigned *entries(unsigned queue) const {
    return counts + size_t(queue + 1) * slots;
  }
  __device__ Frame *frames() const {
    return reinterpret_cast<Frame *>(entries(Count));
  }

  /// Every thread of the block calls this, for one global atomic a queue.
  __device__ void append(int queue, unsigned slot) const {
    __shared__ unsigned joined[Count];
    __shared__ unsigned starts[Count];
    unsigned threads = blockDim.x * blockDim.y * blockDim.z;
    for (unsigned each = detail::threadInBlock(); each < Count; each += threads)
      joined[each] = 0;
    __syncthreads();
    unsigned rank = queue >= 0 ? atomicAdd(&joined[queue], 1u) : 0;
    __syncthreads();
    for (unsigned each = detail::threadInBlock(); each < Count; each += threads)
      if (joined[each] != 0)
        starts[each] = atomicAdd(&counts[each], joined[each]);
    __syncthreads();
    if (queue >= 0)
      entries(queue)[starts[queue] + rank] = slot;
  }

  Batch batch;
  unsigned blockSlots;
  unsigned slots;
  unsigned *counts;
};

} // namespace ksplit

#endif

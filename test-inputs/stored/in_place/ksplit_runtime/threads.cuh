// The threads of the user's grid, for stages that are launched in another
// shape. Each has a slot: its position in the batch, with whole warps a block.
#ifndef KSPLIT_RUNTIME_THREADS_CUH
#define KSPLIT_RUNTIME_THREADS_CUH

#include "device.cuh"
#include "launch.cuh"
#include <map>
#include <tuple>

namespace ksplit {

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

namespace detail {

__device__ inline uint3 unflatten(unsigned position, dim3 size) {
  if (size.y == 1 && size.z == 1)
    return {position, 0, 0};
  return {position % size.x, position / size.x % size.y,
          position / size.x / size.y};
}

/// The blocks of `stage` that the device holds at once. Remembered, as a short
/// stage may be over before the host has asked for the next.
template <class... Parameters>
unsigned residentBlocks(void (*stage)(Parameters...), unsigned threads) {
  using Question = std::tuple<const void *, unsigned, int>;
  // Never destroyed: a static destructor may launch a kernel.
  static auto *const answers = new std::map<Question, unsigned>;
  static auto *const mutex = new std::mutex;
  const Device &device = *Device::current();
  std::lock_guard<std::mutex> lock(*mutex);
  unsigned &blocks = (*answers)[Question(reinterpret_cast<const void *>(stage),
                                         threads, device.ordinal())];
  if (blocks == 0) {
    int resident = 1;
    // Not succeeded(): by now a stage's launch may have left an error.
    (void)cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, stage,
                                                        int(threads), 0);
    blocks = unsigned(resident > 1 ? resident : 1) * device.multiprocessors();
  }
  return blocks;
}

} // namespace detail

template <class Frame> class Threads {
public:
  Threads(const Launch &launch, const Batch &batch, Frame *frames)
      : wholeGrid(batch.wholeGrid), wholeBlock(launch.block), batch(batch),
        blockSlots(unsigned(volume(launch.block) + kLanes - 1) / kLanes *
                   kLanes),
        slots(unsigned(volume(batch.grid)) * blockSlots), frames(frames) {}

  dim3 wholeGrid;
  dim3 wholeBlock;

  /// The grid that covers the batch with blocks of this size.
  unsigned blocksOf(unsigned threads) const {
    return (slots + threads - 1) / threads;
  }

  /// Whether this thread stands for none of the user's.
  __device__ bool isSpare() const { return !isUsed(ownSlot()); }
  /// The one that it stands for.
  __device__ Thread<Frame> own() const { return threadIn(ownSlot()); }

protected:
  __device__ static unsigned ownSlot() {
    return blockIdx.x * blockDim.x + threadIdx.x;
  }

  __device__ bool isUsed(unsigned slot) const {
    unsigned threads = wholeBlock.x * wholeBlock.y * wholeBlock.z;
    return slot < slots &&
           (threads == blockSlots || slot % blockSlots < threads);
  }

  __device__ __forceinline__ Thread<Frame> threadIn(unsigned slot) const {
    uint3 block = detail::unflatten(slot / blockSlots, batch.grid);
    return {detail::unflatten(slot % blockSlots, wholeBlock),
            {batch.first.x + block.x, batch.first.y + block.y,
             batch.first.z + block.z},
            frames[slot / kLanes],
            slot % kLanes};
  }

  Batch batch;
  unsigned blockSlots;
  unsigned slots;
  Frame *frames;
};

/// One wave of blocks that stride over the user's grid, so that a stage with
/// nothing to do ends at once.
template <class... Parameters>
unsigned fewBlocks(void (*stage)(Parameters...), const Launch &launch) {
  uint64_t few = detail::residentBlocks(stage, unsigned(volume(launch.block)));
  return unsigned(few < volume(launch.grid) ? few : volume(launch.grid));
}

/// Runs a copy of `body` for each of this block's share of `grid`.
template <class Body>
__device__ __forceinline__ void forEachBlock(dim3 grid, Body body) {
  uint3 block{blockIdx.x, 0, 0};
  for (;; block.x += gridDim.x) {
    if (block.x >= grid.x) {
      block.y += block.x / grid.x;
      block.x %= grid.x;
      block.z += block.y / grid.y;
      block.y %= grid.y;
      if (block.z >= grid.z)
        return;
    }
    Body copy = body;
    copy(block);
  }
}

} // namespace ksplit

#endif

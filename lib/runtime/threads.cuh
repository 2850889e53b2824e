// The threads of the user's grid, for stages that are launched in another
// shape. Each has a slot: its position in the batch, with whole warps a block.
#ifndef KSPLIT2_RUNTIME_THREADS_CUH
#define KSPLIT2_RUNTIME_THREADS_CUH

#include "launcher.cuh"
#include "objects.cuh"

/// Gives threadIdx and the like the values that they have for `thread`.
#define KSPLIT2_THREAD(thread, threads)                                        \
  KSPLIT2_UNUSED const uint3 threadIdx = (thread).index;                       \
  KSPLIT2_UNUSED const dim3 blockDim = (threads).wholeBlock;                   \
  KSPLIT2_UNUSED const uint3 blockIdx = (thread).block;                        \
  KSPLIT2_UNUSED const dim3 gridDim = (threads).wholeGrid

/// Also declares its warp's `frame`, and its `lane` in that.
#define KSPLIT2_THREAD_WITH(frame, lane, thread, threads)                      \
  KSPLIT2_THREAD(thread, threads);                                             \
  KSPLIT2_UNUSED auto &frame = (thread).warpFrame;                             \
  KSPLIT2_UNUSED const unsigned lane = (thread).warpLane

/// The parameters of a lambda that `threads` runs for each of its threads: the
/// names of KSPLIT2_THREAD_WITH.
#define KSPLIT2_EACH_WITH(frame, lane, thread, threads)                        \
  (KSPLIT2_UNUSED decltype(threads)::Thread & thread,                          \
   KSPLIT2_UNUSED const uint3 threadIdx, KSPLIT2_UNUSED const dim3 blockDim,   \
   KSPLIT2_UNUSED const uint3 blockIdx, KSPLIT2_UNUSED const dim3 gridDim,     \
   KSPLIT2_UNUSED decltype(thread.warpFrame) frame,                            \
   KSPLIT2_UNUSED const unsigned lane) KSPLIT2_INLINED

/// Those of KSPLIT2_THREAD.
#define KSPLIT2_EACH(thread, threads) KSPLIT2_EACH_WITH(, , thread, threads)

namespace ksplit2 {

/// A thread of the user's grid, wherever it runs now.
template <class Frame> class Thread {
public:
  __device__ Thread(uint3 index, uint3 block, Frame &frame, unsigned lane)
      : index(index), block(block), warpFrame(frame), warpLane(lane) {}

  const uint3 index;
  const uint3 block;
  Frame &warpFrame;
  const unsigned warpLane;

  /// It joins that queue when its stage returns.
  __device__ void waitIn(int queue) { waitsIn = queue; }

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
  struct Answer {
    const void *stage;
    unsigned threads;
    int device;
    unsigned blocks;
  };
  // Never destroyed: a static destructor may launch a kernel.
  static auto &answers = *new Vector<Answer>;
  static Mutex mutex;
  const Device &device = *Device::current();
  const auto *address = reinterpret_cast<const void *>(stage);
  Lock lock(mutex);
  for (const Answer &each : answers)
    if (each.stage == address && each.threads == threads &&
        each.device == device.ordinal())
      return each.blocks;
  int resident = 1;
  // Not succeeded(): by now a stage's launch may have left an error.
  (void)cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, stage,
                                                      int(threads), 0);
  answers.add({address, threads, device.ordinal(),
               unsigned(greater(resident, 1) * device.multiprocessors())});
  return answers.back().blocks;
}

} // namespace detail

template <class Frame, size_t = sizeof(Frame)>
class Threads : public MappedThreads {
public:
  using Thread = ksplit2::Thread<Frame>;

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
  __device__ Thread own() const { return threadIn(ownSlot()); }

  template <class Tables> __device__ Tables &tables() const {
    return batch.tables<Tables>();
  }

protected:
  __device__ static unsigned ownSlot() {
    return blockIdx.x * blockDim.x + threadIdx.x;
  }

  __device__ bool isUsed(unsigned slot) const {
    unsigned threads = wholeBlock.x * wholeBlock.y * wholeBlock.z;
    return slot < slots &&
           (threads == blockSlots || slot % blockSlots < threads);
  }

  __device__ __forceinline__ Thread threadIn(unsigned slot) const {
    uint3 block = detail::unflatten(slot / blockSlots, batch.grid);
    return {detail::unflatten(slot % blockSlots, wholeBlock),
            {batch.first.x + block.x, batch.first.y + block.y,
             batch.first.z + block.z},
            frames[slot / kLanes],
            slot % kLanes};
  }

  /// `body` takes the thread alone, or the parameters of KSPLIT2_EACH.
  template <class Body>
  __device__ __forceinline__ void call(Body &body, Thread &thread) const {
    call(body, thread, 0);
  }

  Batch batch;
  unsigned blockSlots;
  unsigned slots;
  Frame *frames;

private:
  template <class Body>
  __device__ __forceinline__ auto call(Body &body, Thread &thread, int) const
      -> decltype(body(thread)) {
    body(thread);
  }
  template <class Body>
  __device__ __forceinline__ void call(Body &body, Thread &thread, long) const {
    body(thread, thread.index, wholeBlock, thread.block, wholeGrid,
         thread.warpFrame, thread.warpLane);
  }
};

} // namespace ksplit2

#endif

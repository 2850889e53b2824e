// Queues of suspended threads, so that a heavy arm runs in full warps. The host
// never reads a count: a stage's grid fills the device and strides over it.
//
// In a loop a stage may append to the queue that it drains. So each drain opens
// a new generation of its queue, with the other of two sides for its entries
// and the next of four counts, and clears the count after that.
#ifndef KSPLIT2_RUNTIME_MAPPINGS_QUEUED_CUH
#define KSPLIT2_RUNTIME_MAPPINGS_QUEUED_CUH

#include "../threads.cuh"
#include "grid.cuh"

/// A stage's last parameter, `queues`, where threads join one of `count` queues
/// and carry nothing.
#define KSPLIT2_QUEUES(count)                                                  \
  ::ksplit2::Queues<::ksplit2::NoFrame, count> queues

namespace ksplit2 {

constexpr unsigned kGenerations = 4;

/// The scratch of one warp, in a plan with `Count` queues. Only its size is
/// used; the first rows of all are the counts.
template <class Frame, unsigned Count, bool InRounds = false> struct Queued {
  static_assert(Count <= 32, "the generations must fit in 64 bits");
  static constexpr unsigned kCountRows =
      (kGenerations * Count + kLanes - 1) / kLanes;
  static constexpr unsigned kRows = kCountRows + Count * (InRounds ? 2 : 1);
  unsigned rows[kRows][kLanes];
  Frame frame;
};

template <class Frame, unsigned Count, bool InRounds = false,
          size_t FrameBytes = sizeof(Frame)>
class Queues : public Threads<Frame> {
  using Scratch = Queued<Frame, Count, InRounds>;

public:
  using Thread = ksplit2::Thread<Frame>;
  class Grid;

  /// Empties the queues, on the launch's stream.
  Queues(const Launch &launch, const Batch &batch, void *scratch)
      : Threads<Frame>(launch, batch, nullptr),
        counts(static_cast<unsigned *>(scratch)) {
    this->frames = reinterpret_cast<Frame *>(counts + size_t(Scratch::kRows) *
                                                          this->slots);
    detail::enqueueFill(counts, 0, kGenerations * Count * sizeof *counts,
                        launch.stream);
  }

  /// In blocks of whole warps: runs `body` for one thread.
  template <class Body> __device__ __forceinline__ void feed(Body body) const {
    unsigned slot = this->ownSlot();
    append(this->isUsed(slot) ? run(slot, body) : -1, slot);
  }

  /// In the user's blocks: runs this thread of `block`.
  template <class Body>
  __device__ __forceinline__ void feed(uint3 block, Body body) const {
    unsigned slot = this->batch.position(block) * this->blockSlots +
                    detail::threadInBlock();
    Thread thread(threadIdx, block, this->frames[slot / kLanes], slot % kLanes);
    this->call(body, thread);
    appendByBlock(thread.waitsIn, slot);
  }

  /// Runs `body` for each thread in `queue`.
  template <class Body>
  __device__ __forceinline__ void drain(unsigned queue, Body body) const {
    runAll</*Suspends=*/false>(queue, body);
  }

  /// As `drain`, for a `body` that may put its thread into a queue again.
  template <class Body>
  __device__ __forceinline__ void relay(unsigned queue, Body body) const {
    runAll</*Suspends=*/true>(queue, body);
  }

private:
  template <bool Suspends, class Body>
  __device__ __forceinline__ void runAll(unsigned queue, Body body) const {
    constexpr unsigned kLast = kGenerations - 1;
    if (InRounds && blockIdx.x == 0 && threadIdx.x == 0)
      count(queue, 1) = 0;
    for (unsigned first = blockIdx.x * blockDim.x; first < count(queue, kLast);
         first += gridDim.x * blockDim.x) {
      unsigned slot = 0;
      int waitsIn = -1;
      if (first + threadIdx.x < count(queue, kLast)) {
        slot = entries(queue, kLast)[first + threadIdx.x];
        waitsIn = run(slot, body);
      }
      if (Suspends)
        append(waitsIn, slot);
    }
  }

  /// Returns the queue that the thread waits in. Each thread gets a copy of
  /// `body`, which holds the parameters that the stage changes.
  template <class Body>
  __device__ __forceinline__ int run(unsigned slot, Body body) const {
    Thread thread = this->threadIn(slot);
    this->call(body, thread);
    return thread.waitsIn;
  }

  __host__ __device__ unsigned generation(unsigned queue) const {
    return unsigned(generations >> 2 * queue) % kGenerations;
  }
  /// Of the generation that is `ahead` of the one being filled.
  __device__ unsigned &count(unsigned queue, unsigned ahead = 0) const {
    return counts[InRounds ? queue + Count * ((generation(queue) + ahead) %
                                              kGenerations)
                           : queue];
  }
  __device__ unsigned *entries(unsigned queue, unsigned ahead = 0) const {
    unsigned row =
        InRounds ? 2 * queue + (generation(queue) + ahead) % 2 : queue;
    return counts + size_t(Scratch::kCountRows + row) * this->slots;
  }

  /// In a loop, warps end far apart, and a barrier would idle the early ones.
  __device__ void append(int queue, unsigned slot) const {
    if (InRounds)
      appendByWarp(queue, slot);
    else
      appendByBlock(queue, slot);
  }

  __device__ void appendByWarp(int queue, unsigned slot) const {
    unsigned lane = threadIdx.x % kLanes;
    for (unsigned each = 0; each < Count; ++each) {
      unsigned joined = __ballot_sync(~0u, queue == int(each));
      if (joined == 0)
        continue;
      unsigned start = lane == 0 ? atomicAdd(&count(each), __popc(joined)) : 0;
      start = __shfl_sync(~0u, start, 0);
      if (queue == int(each))
        entries(each)[start + __popc(joined & ((1u << lane) - 1))] = slot;
    }
  }

  /// Every thread of the block calls this, for one global atomic a queue.
  __device__ void appendByBlock(int queue, unsigned slot) const {
    __shared__ unsigned joined[Count];
    __shared__ unsigned starts[Count];
    unsigned threads = detail::threadsInBlock();
    for (unsigned each = detail::threadInBlock(); each < Count; each += threads)
      joined[each] = 0;
    __syncthreads();
    unsigned rank = queue >= 0 ? atomicAdd(&joined[queue], 1u) : 0;
    __syncthreads();
    for (unsigned each = detail::threadInBlock(); each < Count; each += threads)
      if (joined[each] != 0)
        starts[each] = atomicAdd(&count(each), joined[each]);
    __syncthreads();
    if (queue >= 0)
      entries(queue)[starts[queue] + rank] = slot;
  }

  unsigned *counts;
  /// Two bits a queue.
  uint64_t generations = 0;
};

/// A stage's last parameter takes the queues.
template <class Frame, unsigned Count, bool InRounds, size_t FrameBytes>
class Queues<Frame, Count, InRounds, FrameBytes>::Grid
    : public ksplit2::Grid<Frame> {
public:
  static constexpr size_t kWarpBytes = sizeof(Scratch);

  Grid(const Launcher &launcher, void *scratch)
      : ksplit2::Grid<Frame>(launcher, nullptr),
        queues(launcher.whole, launcher.batch, scratch) {
    this->frames = queues.frames;
  }

  /// For a stage that keeps the user's blocks, and is launched as those are.
  Queues queues;

  /// Launches a stage that may put any thread of the batch into a queue.
  template <class Stage, class... Arguments>
  void feed(unsigned block, Stage stage, Arguments &...arguments) const {
    this->send(stage, queues.blocksOf(block), block, 0, arguments..., queues);
  }

  template <class Stage, class... Arguments>
  void drain(unsigned queue, unsigned block, Stage stage,
             Arguments &...arguments) {
    if (InRounds) {
      unsigned now = queues.generation(queue);
      queues.generations ^= uint64_t(now ^ (now + 1) % kGenerations)
                            << 2 * queue;
    }
    this->send(stage,
               detail::lesser(detail::residentBlocks(stage, block),
                              queues.blocksOf(block)),
               block, 0, arguments..., queues);
  }
};

} // namespace ksplit2

#endif

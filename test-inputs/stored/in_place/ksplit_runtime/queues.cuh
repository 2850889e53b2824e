// Queues of suspended threads, so that a heavy arm runs in full warps. The host
// never reads a count: a stage's grid fills the device and strides over it.
//
// In a loop a stage may append to the queue that it drains. So each drain opens
// a new generation of its queue, with the other of two sides for its entries
// and the next of four counts, and clears the count after that.
#ifndef KSPLIT_RUNTIME_QUEUES_CUH
#define KSPLIT_RUNTIME_QUEUES_CUH

#include "threads.cuh"

namespace ksplit {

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

template <class Frame, unsigned Count, bool InRounds = false>
class Queues : public Threads<Frame> {
  using Scratch = Queued<Frame, Count, InRounds>;

public:
  /// Empties the queues, on the launch's stream.
  Queues(const Launch &launch, const Batch &batch, Scratch *scratch)
      : Threads<Frame>(launch, batch, nullptr),
        counts(reinterpret_cast<unsigned *>(scratch)) {
    this->frames = reinterpret_cast<Frame *>(counts + size_t(Scratch::kRows) *
                                                          this->slots);
    (void)cudaMemsetAsync(counts, 0, kGenerations * Count * sizeof *counts,
                          launch.stream);
  }

  /// The grid of a stage that drains a queue with blocks of this size.
  template <class... Parameters>
  unsigned grid(void (*stage)(Parameters...), unsigned threads) const {
    unsigned filling = detail::residentBlocks(stage, threads);
    unsigned needed = this->blocksOf(threads);
    return filling < needed ? filling : needed;
  }

  /// For the stage that drains `queue`.
  const Queues &take(unsigned queue) {
    uint64_t changed =
        generation(queue) ^ (generation(queue) + 1) % kGenerations;
    generations ^= changed << 2 * queue;
    return *this;
  }

  /// The first stage, with blocks of whole warps: runs `body` for one thread.
  template <class Body> __device__ __forceinline__ void start(Body body) const {
    unsigned slot = this->ownSlot();
    append(this->isUsed(slot) ? run(slot, body) : -1, slot);
  }

  /// The first stage, in the user's shape: runs this thread of `block`.
  template <class Body>
  __device__ __forceinline__ void start(uint3 block, Body body) const {
    unsigned slot = this->batch.position(block) * this->blockSlots +
                    detail::threadInBlock();
    Thread<Frame> thread(threadIdx, block, this->frames[slot / kLanes],
                         slot % kLanes);
    body(thread);
    appendByBlock(thread.waitsIn, slot);
  }

  /// Runs `body` for each thread in `queue`. It may suspend them again only if
  /// `Suspends`.
  template <bool Suspends, class Body>
  __device__ __forceinline__ void drain(unsigned queue, Body body) const {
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

private:
  /// Returns the queue that the thread waits in. Each thread gets a copy of
  /// `body`, which holds the parameters that the stage changes.
  template <class Body>
  __device__ __forceinline__ int run(unsigned slot, Body body) const {
    Thread<Frame> thread = this->threadIn(slot);
    body(thread);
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

} // namespace ksplit

#endif

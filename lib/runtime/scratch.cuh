// Scratch memory for frames: blocks that are kept, and handed from one launch
// to the next in stream order. CUDA's own pools would do the same, but their
// first allocation takes about 12 ms, which a short run never earns back.
#ifndef KSPLIT2_RUNTIME_SCRATCH_CUH
#define KSPLIT2_RUNTIME_SCRATCH_CUH

#include "device.cuh"

namespace ksplit2 {
namespace detail {

struct Demand {
  /// For the largest batches, and for the smallest that are of use.
  size_t wanted;
  size_t least;
  /// The kernel cannot run without it.
  bool isVital;
};

/// Holds a block from its construction until the work that was launched
/// meanwhile on its stream is done.
class Scratch {
public:
  Scratch(const Demand &demand, cudaStream_t stream) : stream(stream) {
    unsigned long long context = contextId();
    if (!context || !succeeded(cudaStreamGetId(stream, &streamId)))
      return;
    Lock lock(pool().mutex);
    uint64_t total = 0;
    for (Block *address : pool().blocks) {
      Block &each = *address;
      if (each.context != context)
        continue;
      total += each.bytes;
      // Waiting for another stream would tie the user's streams together.
      if (!each.isHeld && each.bytes >= demand.least &&
          (!block ||
           (block->bytes < demand.wanted && block->bytes < each.bytes)) &&
          (each.streamId == streamId || isDone(each.done)))
        block = &each;
    }
    if (!block || block->bytes < demand.wanted) {
      // A second block must be worth what it takes.
      size_t bytes = allowance(demand, total);
      bool isEnough =
          bytes >= demand.wanted ||
          (bytes >= demand.least && (!block || bytes >= 2 * block->bytes));
      Block *added = isEnough ? addBlock(context, bytes) : nullptr;
      block = added ? added : block;
    }
    if (block)
      block->isHeld = true;
  }

  ~Scratch() {
    // If this fails the block may still be in use, so it stays held.
    if (!block || cudaEventRecord(block->done, stream) != cudaSuccess)
      return;
    Lock lock(pool().mutex);
    block->streamId = streamId;
    block->isHeld = false;
  }

  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;

  /// Null if there is none to be had.
  void *memory() const { return block ? block->memory : nullptr; }
  size_t size() const { return block ? block->bytes : 0; }

private:
  struct Block {
    /// The blocks of a context that was reset are gone, and never match again.
    unsigned long long context;
    size_t bytes;
    void *memory;
    cudaEvent_t done;
    unsigned long long streamId;
    bool isHeld;
  };
  struct Pool {
    Mutex mutex;
    Vector<Block *> blocks;
  };

  /// Never destroyed: no CUDA call may run in a static destructor.
  static Pool &pool() {
    static Pool *const blocks = new Pool;
    return *blocks;
  }

  /// The size of a new block, beside the `total` of those before it. Freeing
  /// one would synchronize, so sizes double and none is freed.
  static size_t allowance(const Demand &demand, uint64_t total) {
    constexpr uint64_t kCapsInAll = 4;
    // The program's own later allocations must not fail for it.
    constexpr uint64_t kShareOfFree = 16;
    static const auto askMemory =
        driverFunction<int(size_t *, size_t *)>("cuMemGetInfo");
    uint64_t cap = settings().scratchBytes;
    uint64_t bytes = 1;
    while (bytes < demand.wanted)
      bytes *= 2;
    bytes = bytes < cap ? bytes : cap;
    size_t unused = 0;
    size_t all = 0;
    if (total + bytes > kCapsInAll * cap || !askMemory ||
        askMemory(&unused, &all) != 0)
      return 0;
    uint64_t share = (unused + total) / kShareOfFree;
    share = share > total ? share - total : 0;
    share = demand.isVital && share < demand.least ? demand.least : share;
    return bytes < share ? bytes : share;
  }

  static Block *addBlock(unsigned long long context, size_t bytes) {
    static const auto allocate =
        driverFunction<int(void **, size_t)>("cuMemAlloc");
    Block made{context, bytes, nullptr, nullptr, 0, false};
    if (!allocate || !succeeded(cudaEventCreateWithFlags(
                         &made.done, cudaEventDisableTiming)))
      return nullptr;
    if (allocate(&made.memory, made.bytes) != 0) {
      succeeded(cudaEventDestroy(made.done));
      return nullptr;
    }
    pool().blocks.add(new Block(made));
    return pool().blocks.back();
  }

  // First, so that it covers the constructor and the destructor.
  RelaxedCapture relaxed;
  cudaStream_t stream;
  unsigned long long streamId = 0;
  Block *block = nullptr;
};

} // namespace detail
} // namespace ksplit2

#endif

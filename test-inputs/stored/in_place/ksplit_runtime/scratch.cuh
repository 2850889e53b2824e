// Scratch memory for frames: blocks that are kept, and handed from one launch
// to the next in stream order. CUDA's own pools would do the same, but their
// first allocation takes about 12 ms, which a short run never earns back.
#ifndef KSPLIT_RUNTIME_SCRATCH_CUH
#define KSPLIT_RUNTIME_SCRATCH_CUH

#include "device.cuh"
#include <list>

namespace ksplit {
namespace detail {

/// Holds a block from its construction until the work that was launched
/// meanwhile on its stream is done.
class Scratch {
public:
  Scratch(size_t bytes, cudaStream_t stream) : stream(stream) {
    unsigned long long context = contextId();
    if (!context || !succeeded(cudaStreamGetId(stream, &streamId)))
      return;
    std::lock_guard<std::mutex> lock(pool().mutex);
    uint64_t total = 0;
    for (Block &each : pool().blocks) {
      if (each.context != context)
        continue;
      total += each.bytes;
      // Waiting for another stream would tie the user's streams together.
      if (!block && !each.isHeld && each.bytes >= bytes &&
          (each.streamId == streamId || isDone(each.done)))
        block = &each;
    }
    if (!block)
      block = addBlock(context, bytes, total);
    if (block)
      block->isHeld = true;
  }

  ~Scratch() {
    // If this fails the block may still be in use, so it stays held.
    if (!block || cudaEventRecord(block->done, stream) != cudaSuccess)
      return;
    std::lock_guard<std::mutex> lock(pool().mutex);
    block->streamId = streamId;
    block->isHeld = false;
  }

  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;

  /// Null if there is none to be had.
  void *memory() const { return block ? block->memory : nullptr; }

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
    std::mutex mutex;
    std::list<Block> blocks;
  };

  /// Never destroyed: no CUDA call may run in a static destructor.
  static Pool &pool() {
    static Pool *const blocks = new Pool;
    return *blocks;
  }

  /// Freeing a block would synchronize, so sizes double and none is freed.
  static Block *addBlock(unsigned long long context, size_t needed,
                         uint64_t total) {
    constexpr uint64_t kCapsInAll = 4;
    static const auto allocate =
        driverFunction<int(void **, size_t)>("cuMemAlloc");
    uint64_t cap = settings().scratchBytes;
    Block made{context, 1, nullptr, nullptr, 0, false};
    while (made.bytes < needed)
      made.bytes *= 2;
    made.bytes = made.bytes < cap ? made.bytes : cap;
    if (!allocate || total + made.bytes > kCapsInAll * cap ||
        !succeeded(
            cudaEventCreateWithFlags(&made.done, cudaEventDisableTiming)))
      return nullptr;
    if (allocate(&made.memory, made.bytes) != 0) {
      succeeded(cudaEventDestroy(made.done));
      return nullptr;
    }
    pool().blocks.push_back(made);
    return &pool().blocks.back();
  }

  // First, so that it covers the constructor and the destructor.
  RelaxedCapture relaxed;
  cudaStream_t stream;
  unsigned long long streamId = 0;
  Block *block = nullptr;
};

} // namespace detail
} // namespace ksplit

#endif

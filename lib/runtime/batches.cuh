// Runs the stages of one variant over a grid, in batches that fit the scratch.
#ifndef KSPLIT2_RUNTIME_BATCHES_CUH
#define KSPLIT2_RUNTIME_BATCHES_CUH

#include "graphs.cuh"
#include "plan.cuh"
#include "scratch.cuh"

namespace ksplit2 {

namespace detail {

/// What a variant needs of the scratch, and of its batches.
struct Needs {
  size_t warpBytes = 0;
  /// Of a block's static shared memory.
  size_t sharedBytes = 0;
  bool keepsDynamicShared = false;
  /// For a whole batch.
  size_t tableBytes = 0;
  /// For each thread.
  size_t arrayBytes = 0;
  uint64_t mostBlocks = UINT64_MAX;
  /// The host waits for the rounds of a loop.
  bool waits = false;

  bool takesScratch() const {
    return warpBytes != 0 || sharedBytes != 0 || tableBytes != 0 ||
           arrayBytes != 0;
  }
};

inline uint64_t roundUp(uint64_t bytes, uint64_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

/// Sends what `enqueueAll` launches. Returns why nothing ran, or null.
template <class Enqueue>
const char *send(const Terms &terms, const Needs &needs, const Launch &launch,
                 const Enqueue &enqueueAll) {
  if (launch.original)
    launch.original->begin(*launch.original);
  if (terms.isOneLaunch && !needs.waits &&
      (terms.originalCanRun || !isCaptured(launch.stream))) {
    const char *obstacle = launchAsOne(launch.stream, enqueueAll);
    if (!obstacle || terms.originalCanRun)
      return obstacle;
  }
  enqueueAll();
  return nullptr;
}

/// The blocks of a batch that is large enough to gain.
inline uint64_t fewestBlocks(const Terms &terms, const Launch &launch) {
  const Device *device = Device::current();
  uint64_t threads =
      uint64_t(terms.leastThreads) * (device ? device->multiprocessors() : 0);
  return threads / volume(launch.block) + 1;
}

/// Calls `stages(batch, frames)` for each batch. Returns their number, or zero
/// if nothing ran, with the reason in `obstacle`.
template <class Stages>
uint64_t runBatches(const Terms &terms, const Needs &needs,
                    const Launch &launch, const Stages &stages, bool poison,
                    const char *&obstacle) {
  uint64_t batches = 0;
  auto stop = [&](const char *reason) {
    obstacle = reason;
    return reason ? 0 : batches;
  };
  auto run = [&](dim3 shape, const auto &runBatch) {
    return stop(send(terms, needs, launch, [&] {
      batches = 0;
      forEachBatch(launch.grid, shape, [&](const Batch &batch) {
        if (!Recording::hasOverflowed())
          runBatch(batch);
        ++batches;
      });
    }));
  };
  if (!needs.takesScratch())
    return run(batchShape(launch.grid, needs.mostBlocks),
               [&](const Batch &batch) { stages(batch, nullptr); });

  constexpr uint64_t kAlignment = 256;
  const char *noScratch = "there is no scratch memory";
  uint64_t threads = volume(launch.block);
  uint64_t dynamicBytes = needs.keepsDynamicShared ? launch.sharedBytes : 0;
  uint64_t arraysOffset = roundUp(needs.sharedBytes + dynamicBytes, kAlignment);
  uint64_t ownBytes = arraysOffset + threads * needs.arrayBytes;
  uint64_t blockBytes =
      ownBytes + roundUp(threads, kLanes) / kLanes * needs.warpBytes;
  uint64_t commonBytes =
      (needs.waits ? kAlignment : 0) + roundUp(needs.tableBytes, kAlignment);
  auto shapeWithin = [&](uint64_t bytes) {
    uint64_t fitting =
        blockBytes ? (bytes - commonBytes) / blockBytes : UINT64_MAX;
    return batchShape(launch.grid,
                      fitting < needs.mostBlocks ? fitting : needs.mostBlocks);
  };
  if (commonBytes + blockBytes > settings().scratchBytes)
    return stop(noScratch);
  uint64_t most = volume(shapeWithin(settings().scratchBytes));
  uint64_t fewest = fewestBlocks(terms, launch);
  Scratch held({commonBytes + most * blockBytes,
                commonBytes + (fewest < most ? fewest : most) * blockBytes,
                !terms.originalCanRun},
               launch.stream);
  auto *scratch = static_cast<unsigned char *>(held.memory());
  if (!scratch)
    return stop(noScratch);
  dim3 shape = shapeWithin(held.size());
  return run(shape, [&](Batch batch) {
    if (poison)
      enqueueFill(scratch, 0xff, commonBytes + volume(shape) * blockBytes,
                  launch.stream);
    batch.waiting = reinterpret_cast<unsigned *>(scratch);
    batch.blocks = scratch + commonBytes;
    batch.blockBytes = ownBytes;
    batch.arraysOffset = unsigned(arraysOffset);
    batch.dynamicBytes = unsigned(dynamicBytes);
    stages(batch, batch.blocks + volume(shape) * ownBytes);
  });
}

} // namespace detail
} // namespace ksplit2

#endif

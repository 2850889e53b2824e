// Runs the stages of a plan where a launch stood, or else the original kernel.
#ifndef KSPLIT_RUNTIME_CHAIN_CUH
#define KSPLIT_RUNTIME_CHAIN_CUH

#include "graphs.cuh"
#include "plan.cuh"
#include "scratch.cuh"

namespace ksplit {

/// The frame of a plan that carries nothing.
struct NoFrame {};
/// The frame of a plan of which one stage runs.
struct Dispatch : NoFrame {};

/// What a wrapper's checks find.
enum class Arguments {
  Fit,
  MayOverlap,
  TakeHeaviestArm,
  HideTripCount,
  HideSelector
};

namespace detail {

inline const char *obstacle(Arguments found) {
  switch (found) {
  case Arguments::MayOverlap:
    return "the arguments may overlap";
  case Arguments::TakeHeaviestArm:
    return "the arguments select the heaviest arm";
  case Arguments::HideTripCount:
    return "the arguments give a loop no bound";
  case Arguments::HideSelector:
    return "the arguments do not point to the value that selects the arm";
  case Arguments::Fit:
    break;
  }
  return nullptr;
}

template <class Frame> constexpr size_t frameBytes() {
  return std::is_empty<Frame>::value ? 0 : sizeof(Frame);
}

inline bool needsScratch(const Terms &terms, size_t frameBytes) {
  return frameBytes != 0 || terms.sharedBytes != 0 || terms.arrayBytes != 0;
}

/// Why this launch must run the original, whatever its arguments, or null.
inline const char *obstacle(Plan &plan, const Launch &launch, size_t frameBytes,
                            bool atAnySize = false) {
  if (settings().disabled)
    return "KSPLIT_DISABLE is set";
  if (plan.isEverWorthwhile() && !plan.loadStages())
    return "the program has loaded the kernel without its stages";
  // A small launch takes microseconds, so each call to CUDA would show.
  if (!atAnySize && plan.isEverWorthwhile() &&
      Device::fewestMultiprocessors() != 0 &&
      !plan.isWorthwhile(launch, Device::fewestMultiprocessors()))
    return "the grid is too small to gain";
  // A mere copy of the kernel needs no call that fails where the original's
  // launch would not.
  bool isCopy = plan.terms.isUncut && !needsScratch(plan.terms, frameBytes);
  if (plan.terms.originalCanRun && !isCopy &&
      cudaPeekAtLastError() != cudaSuccess)
    return "an error is pending";
  Device *device = Device::current();
  if (!device)
    return "there is no device";
  if (!atAnySize && !plan.isWorthwhile(launch, device->multiprocessors()))
    return plan.isEverWorthwhile() ? "the grid is too small to gain"
                                   : "the split is predicted to be slower";
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  if (!succeeded(cudaStreamIsCapturing(launch.stream, &capture)))
    return "the stream cannot be used";
  // Programs look for their kernel among a graph's nodes, and a graph must not
  // hold the scratch.
  bool isCaptured = capture != cudaStreamCaptureStatusNone;
  const char *captured = "the stream is being captured";
  if (isCaptured && plan.terms.originalCanRun)
    return captured;
  if (const char *found = plan.obstacle(launch, *device))
    return found;
  return isCaptured && needsScratch(plan.terms, frameBytes) ? captured
                                                            : nullptr;
}

inline uint64_t roundUp(uint64_t bytes, uint64_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

/// Sends what `enqueueAll` launches. Returns why nothing ran, or null.
template <class Enqueue>
const char *send(const Terms &terms, const Launch &launch,
                 const Enqueue &enqueueAll) {
  if (terms.isOneLaunch &&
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
uint64_t runBatches(const Terms &terms, const Launch &launch, size_t warpBytes,
                    const Stages &stages, bool poison = false,
                    const char **obstacle = nullptr) {
  uint64_t batches = 0;
  auto stop = [&](const char *reason) {
    if (obstacle)
      *obstacle = reason;
    return reason ? 0 : batches;
  };
  auto run = [&](dim3 shape, const auto &runBatch) {
    return stop(send(terms, launch, [&] {
      batches = 0;
      forEachBatch(launch.grid, shape, [&](const Batch &batch) {
        if (!Recording::hasOverflowed())
          runBatch(batch);
        ++batches;
      });
    }));
  };
  if (!needsScratch(terms, warpBytes))
    return run(batchShape(launch.grid, terms.mostBlocks),
               [&](const Batch &batch) { stages(batch, nullptr); });

  constexpr uint64_t kAlignment = 256;
  const char *noScratch = "there is no scratch memory";
  uint64_t threads = volume(launch.block);
  uint64_t dynamicBytes = terms.keepsDynamicShared ? launch.sharedBytes : 0;
  uint64_t arraysOffset = roundUp(terms.sharedBytes + dynamicBytes, kAlignment);
  uint64_t ownBytes = arraysOffset + threads * terms.arrayBytes;
  uint64_t blockBytes =
      ownBytes + roundUp(threads, kLanes) / kLanes * warpBytes;
  uint64_t flagBytes = terms.waits ? kAlignment : 0;
  auto shapeWithin = [&](uint64_t bytes) {
    uint64_t fitting = (bytes - flagBytes) / blockBytes;
    return batchShape(launch.grid,
                      fitting < terms.mostBlocks ? fitting : terms.mostBlocks);
  };
  if (flagBytes + blockBytes > settings().scratchBytes)
    return stop(noScratch);
  uint64_t most = volume(shapeWithin(settings().scratchBytes));
  uint64_t fewest = fewestBlocks(terms, launch);
  Scratch held({flagBytes + most * blockBytes,
                flagBytes + (fewest < most ? fewest : most) * blockBytes,
                !terms.originalCanRun},
               launch.stream);
  auto *scratch = static_cast<unsigned char *>(held.memory());
  if (!scratch)
    return stop(noScratch);
  dim3 shape = shapeWithin(held.size());
  return run(shape, [&](Batch batch) {
    if (poison)
      enqueueFill(scratch, 0xff, flagBytes + volume(shape) * blockBytes,
                  launch.stream);
    batch.waiting = reinterpret_cast<unsigned *>(scratch);
    batch.blocks = scratch + flagBytes;
    batch.blockBytes = ownBytes;
    batch.arraysOffset = unsigned(arraysOffset);
    batch.dynamicBytes = unsigned(dynamicBytes);
    stages(batch, batch.blocks + volume(shape) * ownBytes);
  });
}

/// Leaves a CUDA error pending, and spoils a graph that would lack the kernel.
inline void failLaunch(const Plan &plan, const Launch &launch,
                       const char *obstacle) {
  fprintf(stderr, "ksplit: %s: cannot run, as %s\n", plan.name, obstacle);
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  if (cudaStreamIsCapturing(launch.stream, &capture) != cudaSuccess)
    return;
  void *nothing = nullptr;
  (void)(capture != cudaStreamCaptureStatusNone
             ? cudaStreamSynchronize(launch.stream)
             : cudaMalloc(&nothing, size_t(1) << 62));
}

template <class Frame>
void log(const Plan &plan, const char *obstacle, uint64_t batches) {
  if (!settings().log)
    return;
  if (obstacle)
    fprintf(stderr, "ksplit: %s: original, as %s\n", plan.name, obstacle);
  else if (std::is_same<Frame, Dispatch>::value)
    fprintf(stderr, "ksplit: %s: split, by dispatch\n", plan.name);
  else
    fprintf(stderr, "ksplit: %s: split, %d stage%s in %llu batch%s\n",
            plan.name, plan.size(), plan.size() == 1 ? "" : "s",
            (unsigned long long)batches, batches == 1 ? "" : "es");
}

} // namespace detail

template <class Frame, class Check, class Original, class Stages>
void runChain(Plan &plan, const Launch &launch, Check check, Original original,
              Stages stages) {
  constexpr size_t kFrameBytes = detail::frameBytes<Frame>();
  const char *obstacle = detail::obstacle(plan, launch, kFrameBytes);
  obstacle = obstacle ? obstacle : detail::obstacle(check());
  const detail::TimedLaunch timed(obstacle ? nullptr : plan.races, launch);
  obstacle = obstacle ? obstacle : timed.obstacle();
  uint64_t batches = 0;
  if (!obstacle)
    batches = detail::runBatches(
        plan.terms, launch, kFrameBytes,
        [&](const Batch &batch, void *frames) {
          stages(batch, static_cast<Frame *>(frames));
        },
        /*poison=*/false, &obstacle);
  if (obstacle && !plan.terms.originalCanRun && !detail::settings().disabled &&
      strcmp(obstacle, detail::invalidConfiguration()) != 0 &&
      strcmp(obstacle, detail::staleStages()) != 0)
    return detail::failLaunch(plan, launch, obstacle);
  detail::log<Frame>(plan, obstacle, batches);
  if (obstacle)
    original();
}

} // namespace ksplit

#endif

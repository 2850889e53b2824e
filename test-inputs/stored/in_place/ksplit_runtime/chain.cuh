// Runs the stages of a plan where a launch stood, or else the original kernel.
#ifndef KSPLIT_RUNTIME_CHAIN_CUH
#define KSPLIT_RUNTIME_CHAIN_CUH

#include "plan.cuh"
#include "scratch.cuh"
#include <cstdio>
#include <cstring>
#include <type_traits>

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
  if (needsScratch(plan.terms, frameBytes) &&
      !succeeded(cudaStreamIsCapturing(launch.stream, &capture)))
    return "the stream cannot be used";
  if (capture != cudaStreamCaptureStatusNone)
    return "the stream is being captured";
  return plan.obstacle(launch, *device);
}

inline uint64_t roundUp(uint64_t bytes, uint64_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

/// Calls `stages(batch, frames)` for each batch. Returns their number, or zero
/// if there was no scratch memory and nothing ran.
template <class Stages>
uint64_t runBatches(const Terms &terms, const Launch &launch, size_t warpBytes,
                    const Stages &stages, bool poison = false) {
  uint64_t batches = 0;
  if (!needsScratch(terms, warpBytes)) {
    forEachBatch(launch.grid, batchShape(launch.grid, terms.mostBlocks),
                 [&](const Batch &batch) {
                   stages(batch, nullptr);
                   ++batches;
                 });
    return batches;
  }
  constexpr uint64_t kAlignment = 256;
  uint64_t threads = volume(launch.block);
  uint64_t dynamicBytes = terms.keepsDynamicShared ? launch.sharedBytes : 0;
  uint64_t arraysOffset = roundUp(terms.sharedBytes + dynamicBytes, kAlignment);
  uint64_t ownBytes = arraysOffset + threads * terms.arrayBytes;
  uint64_t frameBytes = roundUp(threads, kLanes) / kLanes * warpBytes;
  uint64_t flagBytes = terms.waits ? kAlignment : 0;
  if (flagBytes + ownBytes + frameBytes > settings().scratchBytes)
    return 0;
  uint64_t fitting =
      (settings().scratchBytes - flagBytes) / (ownBytes + frameBytes);
  dim3 shape = batchShape(
      launch.grid, fitting < terms.mostBlocks ? fitting : terms.mostBlocks);
  size_t bytes = flagBytes + volume(shape) * (ownBytes + frameBytes);

  Scratch held(bytes, launch.stream);
  auto *scratch = static_cast<unsigned char *>(held.memory());
  if (!scratch)
    return 0;
  forEachBatch(launch.grid, shape, [&](Batch batch) {
    if (poison)
      (void)cudaMemsetAsync(scratch, 0xff, bytes, launch.stream);
    batch.waiting = reinterpret_cast<unsigned *>(scratch);
    batch.blocks = scratch + flagBytes;
    batch.blockBytes = ownBytes;
    batch.arraysOffset = unsigned(arraysOffset);
    batch.dynamicBytes = unsigned(dynamicBytes);
    stages(batch, batch.blocks + volume(shape) * ownBytes);
    ++batches;
  });
  return batches;
}

/// Leaves a CUDA error pending, and spoils a graph that would lack the kernel.
inline void failLaunch(const Plan &plan, const Launch &launch,
                       const char *obstacle) {
  std::fprintf(stderr, "ksplit: %s: cannot run, as %s\n", plan.name, obstacle);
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
    std::fprintf(stderr, "ksplit: %s: original, as %s\n", plan.name, obstacle);
  else if (std::is_same<Frame, Dispatch>::value)
    std::fprintf(stderr, "ksplit: %s: split, by dispatch\n", plan.name);
  else
    std::fprintf(stderr, "ksplit: %s: split, %d stage%s in %llu batch%s\n",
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
  const detail::Heat heat(obstacle ? nullptr : plan.races, launch);
  obstacle = obstacle ? obstacle : heat.obstacle();
  uint64_t batches = 0;
  if (!obstacle)
    batches = detail::runBatches(plan.terms, launch, kFrameBytes,
                                 [&](const Batch &batch, void *frames) {
                                   stages(batch, static_cast<Frame *>(frames));
                                 });
  if (!obstacle && batches == 0)
    obstacle = "there is no scratch memory";
  if (obstacle && !plan.terms.originalCanRun && !detail::settings().disabled &&
      std::strcmp(obstacle, detail::invalidConfiguration()) != 0)
    return detail::failLaunch(plan, launch, obstacle);
  detail::log<Frame>(plan, obstacle, batches);
  if (!obstacle)
    return;
  // The copy needs the kernel's attributes, whatever kept the stages from
  // running.
  if (plan.terms.fallback.address && cudaPeekAtLastError() == cudaSuccess &&
      detail::Device::current())
    plan.obstacle(launch, *detail::Device::current());
  original();
}

} // namespace ksplit

#endif

// Runs the stages of a plan where a launch stood, or else the original kernel.
#ifndef KSPLIT_RUNTIME_CHAIN_CUH
#define KSPLIT_RUNTIME_CHAIN_CUH

#include "plan.cuh"
#include "scratch.cuh"
#include <cstdio>
#include <type_traits>

namespace ksplit {

/// The frame of a plan that carries nothing.
struct NoFrame {};
/// The frame of a plan of which one stage runs.
struct Dispatch {};

/// What a wrapper's checks find.
enum class Arguments {
  Fit,
  MayOverlap,
  TakeHeaviestArm,
  HideTripCount,
  HideSelector
};

/// Launches the stages of a loop.
template <class Round> void repeat(int64_t rounds, Round round) {
  for (; rounds > 0; --rounds)
    round();
}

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

/// Why this launch must run the original, or null. `check` makes the plan's
/// checks on the arguments.
template <class Frame, class Check>
const char *obstacle(Plan &plan, const Launch &launch, Check check,
                     bool atAnySize = false) {
  if (settings().disabled)
    return "KSPLIT_DISABLE is set";
  if (cudaPeekAtLastError() != cudaSuccess)
    return "an error is pending";
  Device *device = Device::current();
  if (!device)
    return "there is no device";
  if (!atAnySize && !plan.isWorthwhile(launch, *device))
    return plan.isEverWorthwhile() ? "the grid is too small to gain"
                                   : "the split is predicted to be slower";
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  if (!succeeded(cudaStreamIsCapturing(launch.stream, &capture)))
    return "the stream cannot be used";
  if (capture != cudaStreamCaptureStatusNone && !std::is_empty<Frame>::value)
    return "the stream is being captured";
  if (const char *reason = plan.obstacle(launch, *device))
    return reason;
  return obstacle(check());
}

/// Calls `stages(batch, frames)` for each batch. Returns their number, or zero
/// if there was no scratch memory and nothing ran.
template <class Frame, class Stages>
uint64_t runBatches(const Launch &launch, Stages stages, bool poison = false) {
  if (std::is_empty<Frame>::value) {
    stages(Batch{launch.grid, {0, 0, 0}, launch.grid},
           static_cast<Frame *>(nullptr));
    return 1;
  }
  uint64_t blockBytes =
      (volume(launch.block) + kLanes - 1) / kLanes * sizeof(Frame);
  if (blockBytes > settings().scratchBytes)
    return 0;
  dim3 shape = batchShape(launch.grid, settings().scratchBytes / blockBytes);
  size_t bytes = volume(shape) * blockBytes;

  Scratch held(bytes, launch.stream);
  void *scratch = held.memory();
  if (!scratch)
    return 0;
  uint64_t batches = 0;
  forEachBatch(launch.grid, shape, [&](const Batch &batch) {
    if (poison)
      (void)cudaMemsetAsync(scratch, 0xff, bytes, launch.stream);
    stages(batch, static_cast<Frame *>(scratch));
    ++batches;
  });

  return batches;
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
    std::fprintf(stderr, "ksplit: %s: split, %d stages in %llu batch%s\n",
                 plan.name, plan.size(), (unsigned long long)batches,
                 batches == 1 ? "" : "es");
}

} // namespace detail

template <class Frame, class Check, class Original, class Stages>
void runChain(Plan &plan, const Launch &launch, Check check, Original original,
              Stages stages) {
  const char *obstacle = detail::obstacle<Frame>(plan, launch, check);
  uint64_t batches = obstacle ? 0 : detail::runBatches<Frame>(launch, stages);
  if (!obstacle && batches == 0)
    obstacle = "there is no scratch memory";
  detail::log<Frame>(plan, obstacle, batches);
  if (obstacle)
    original();
}

} // namespace ksplit

#endif

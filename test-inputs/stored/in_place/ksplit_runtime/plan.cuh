// A plan as the wrapper sees it, and whether it can serve a given launch.
#ifndef KSPLIT_RUNTIME_PLAN_CUH
#define KSPLIT_RUNTIME_PLAN_CUH

#include "adaptive.cuh"
#include <initializer_list>

namespace ksplit {

/// A kernel's address. The parameter types pick one of several overloads.
struct Kernel {
  const void *address = nullptr;
  bool keepsBlock = true;
  bool takesDynamicShared = true;

  Kernel() = default;
  template <class... Parameters>
  Kernel(void (*function)(Parameters...))
      : address(reinterpret_cast<const void *>(function)) {}
};

namespace detail {
inline const char *invalidConfiguration() {
  return "the configuration is invalid";
}
} // namespace detail

/// A stage that is launched with a block of its own.
inline Kernel reshaped(Kernel stage) {
  stage.keepsBlock = stage.takesDynamicShared = false;
  return stage;
}

/// A stage that spills registers to shared memory.
inline Kernel spilling(Kernel stage) {
  stage.takesDynamicShared = false;
  return stage;
}

/// When a plan runs, and what it needs besides its frames.
struct Terms {
  unsigned leastThreads = 0;
  int architecture = 0;
  size_t sharedBytes = 0;
  bool keepsDynamicShared = false;
  size_t arrayBytes = 0;
  uint64_t mostBlocks = UINT64_MAX;
  bool waits = false;
  bool originalCanRun = true;
  bool isUncut = false;
  bool isAdaptive = false;
  Kernel fallback;

  /// Launches with fewer threads for each multiprocessor run the original.
  Terms &fromThreads(unsigned threads) {
    leastThreads = threads;
    return *this;
  }
  /// The stages exist only in the code that was compiled for this, such as 90.
  Terms &onlyFor(int number) {
    architecture = number;
    return *this;
  }
  Terms &keepingShared(size_t bytes) {
    sharedBytes = bytes;
    return *this;
  }
  Terms &keepingDynamicShared() {
    keepsDynamicShared = true;
    return *this;
  }
  /// For each thread.
  Terms &withArrays(size_t bytes) {
    arrayBytes = bytes;
    return *this;
  }
  Terms &inBatchesOf(uint64_t blocks) {
    mostBlocks = blocks;
    return *this;
  }
  Terms &waitingForLoops() {
    waits = true;
    return *this;
  }
  /// A launch that the stages cannot serve fails.
  Terms &withNoFallback() {
    originalCanRun = false;
    return *this;
  }
  /// The one stage is the whole kernel, with other settings.
  Terms &uncut() {
    isUncut = true;
    return *this;
  }
  /// The original runs where it measures faster.
  Terms &adaptively() {
    isAdaptive = true;
    return *this;
  }
  /// This copy of the kernel runs wherever the original would.
  Terms &fallingBackOn(Kernel copy) {
    fallback = copy;
    return *this;
  }
};

class Plan {
public:
  static constexpr int kMostStages = 64;

  // Not inlined: its tables would take long to compile at each wrapper.
  [[gnu::noinline]] Plan(const char *name, Kernel original,
                         std::initializer_list<Kernel> stages,
                         const Terms &terms = {})
      : name(name), terms(terms),
        races(terms.isAdaptive ? new detail::Races : nullptr),
        original(original) {
    for (Kernel stage : stages)
      this->stages[stageCount++] = stage;
  }

  const char *const name;
  const Terms terms;
  /// Never destroyed: a static destructor may launch a kernel.
  detail::Races *const races;

  int size() const { return stageCount; }

  bool isEverWorthwhile() const { return terms.leastThreads != UINT32_MAX; }

  bool isWorthwhile(const Launch &launch, int multiprocessors) const {
    return isEverWorthwhile() &&
           double(volume(launch.grid)) * double(volume(launch.block)) >=
               double(terms.leastThreads) * multiprocessors;
  }

  /// Why the stages cannot run with this configuration, or null. A bad one
  /// goes to the original, so that the user gets the original's error.
  const char *obstacle(const Launch &launch, const detail::Device &device) {
    const Prepared ready = prepare(launch, device);
    if (ready.architecture == 0)
      return "the kernel has no code for this device";
    dim3 grid = launch.grid;
    dim3 block = launch.block;
    if (volume(grid) == 0 || grid.x > INT32_MAX || grid.y > 65535 ||
        grid.z > 65535 || volume(block) == 0 || block.x > 1024 ||
        block.y > 1024 || block.z > 64 ||
        volume(block) > uint64_t(ready.originalThreads) ||
        launch.sharedBytes > size_t(ready.sharedBytes))
      return detail::invalidConfiguration();
    if (terms.architecture && ready.architecture != terms.architecture)
      return "the split was made for another architecture";
    if (volume(block) > uint64_t(ready.mostThreads))
      return "a stage cannot launch with this block";
    return nullptr;
  }

private:
  struct Prepared {
    unsigned long long context = 0;
    int sharedBytes = 0;
    int carveout = 0;
    /// The largest blocks that all stages, and the fallback, launch with.
    int mostThreads = 0;
    int originalThreads = 0;
    /// Zero if the kernel has no code for the device.
    int architecture = 0;
    unsigned launches = 0;
  };

  /// Gives `stage` the attributes that the user set on the kernel. Returns the
  /// largest block that it launches with.
  static int prepare(Kernel stage, const Prepared &wanted) {
    cudaFuncAttributes has{};
    bool ready =
        detail::succeeded(cudaFuncGetAttributes(&has, stage.address)) &&
        (has.maxDynamicSharedSizeBytes >= wanted.sharedBytes ||
         !stage.takesDynamicShared ||
         detail::succeeded(cudaFuncSetAttribute(
             stage.address, cudaFuncAttributeMaxDynamicSharedMemorySize,
             wanted.sharedBytes))) &&
        (has.preferredShmemCarveout == wanted.carveout ||
         detail::succeeded(cudaFuncSetAttribute(
             stage.address, cudaFuncAttributePreferredSharedMemoryCarveout,
             wanted.carveout)));
    return !ready ? 0 : stage.keepsBlock ? has.maxThreadsPerBlock : INT32_MAX;
  }

  Prepared prepare(const Launch &launch, const detail::Device &device) {
    unsigned long long context = detail::contextId();
    std::lock_guard<std::mutex> lock(mutex);
    Prepared &state = prepared[device.ordinal()];
    // Asking takes a microsecond. Without dynamic shared memory the answer is
    // only a hint.
    constexpr unsigned kAskEvery = 64;
    bool isCurrent = context && state.context == context;
    if (isCurrent && launch.sharedBytes == 0 &&
        ++state.launches % kAskEvery != 0)
      return state;
    cudaFuncAttributes wanted{};
    if (!detail::succeeded(cudaFuncGetAttributes(&wanted, original.address)))
      return {};
    if (isCurrent && state.sharedBytes == wanted.maxDynamicSharedSizeBytes &&
        state.carveout == wanted.preferredShmemCarveout)
      return state;
    state = {context,
             wanted.maxDynamicSharedSizeBytes,
             wanted.preferredShmemCarveout,
             INT32_MAX,
             wanted.maxThreadsPerBlock,
             wanted.ptxVersion};
    if (terms.fallback.address)
      state.originalThreads = prepare(terms.fallback, state);
    for (int index = 0; index < stageCount; ++index) {
      int threads = prepare(stages[index], state);
      state.mostThreads =
          threads < state.mostThreads ? threads : state.mostThreads;
    }
    return state;
  }

  Kernel original;
  Kernel stages[kMostStages];
  int stageCount = 0;
  std::mutex mutex;
  Prepared prepared[detail::Device::kMost];
};

} // namespace ksplit

#endif

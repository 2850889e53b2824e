// A plan as the wrapper sees it, and whether it can serve a given launch.
#ifndef KSPLIT_RUNTIME_PLAN_CUH
#define KSPLIT_RUNTIME_PLAN_CUH

#include "adaptive.cuh"
#include "loading.cuh"
#include "seal.cuh"

namespace ksplit {

namespace detail {
inline const char *invalidConfiguration() {
  return "the configuration is invalid";
}
inline const char *staleStages() { return "the stages are stale"; }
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
  bool isOneLaunch = false;
  bool hasCompanions = false;
  Kernel fallback;
  detail::Seals seals;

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
  /// Nothing else in the stream can come between the stages.
  Terms &inOneLaunch() {
    isOneLaunch = true;
    return *this;
  }
  /// The stages run only if `kernel`, in `own`, has one of these seals.
  Terms &sealed(DeviceCode own, const char *kernel,
                std::initializer_list<uint64_t> values) {
    seals.code = own;
    seals.kernel = kernel;
    seals.values.append(values.begin(), values.size());
    return *this;
  }
  /// Naming them here instantiates those of a template.
  Terms &loadedAs(const Companions &) {
    hasCompanions = true;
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
      : name(name), terms(*new Terms(terms)),
        races(terms.isAdaptive ? new detail::Races : nullptr),
        original(original) {
    for (Kernel stage : stages)
      this->stages[stageCount++] = stage;
  }

  const char *const name;
  /// These two are never destroyed: a static destructor may launch a kernel.
  const Terms &terms;
  detail::Races *const races;

  int size() const { return stageCount; }

  bool isEverWorthwhile() const { return terms.leastThreads != UINT32_MAX; }

  /// For before any launch of the original too, as a later one may be split.
  /// False if the stages are not loaded, and loading them now might hang.
  bool loadStages() {
    if (!terms.hasCompanions)
      return true;
    // Twice the context, plus one if they are loaded.
    unsigned long long known = __atomic_load_n(&loadedIn, __ATOMIC_RELAXED);
    if (known == 0 || known / 2 != detail::contextId()) {
      bool areLoaded = Companions::loadWith(original.address);
      known = 2 * detail::contextId() + areLoaded;
      __atomic_store_n(&loadedIn, known, __ATOMIC_RELAXED);
    }
    return known % 2 != 0 || !terms.originalCanRun || terms.fallback.address;
  }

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
    if (ready.mismatch)
      return ready.mismatch;
    if (volume(block) > uint64_t(ready.mostThreads))
      return "a stage cannot launch with this block";
    if (terms.originalCanRun && !terms.fallback.address &&
        wouldGrowStack(ready))
      return "a stage needs more stack than the driver has reserved";
    return nullptr;
  }

  /// Whether the copy stands in for the original in this launch. A graph holds
  /// the user's own kernel, if that can launch.
  bool fallsBackOnCopy(const Launch &launch) {
    const detail::Device *device = detail::Device::current();
    if (!device)
      return false;
    const Prepared ready = prepare(launch, *device);
    return ready.architecture != 0 && !ready.mismatch &&
           (volume(launch.block) > uint64_t(ready.ownThreads) ||
            !detail::isCaptured(launch.stream));
  }

private:
  struct Prepared {
    unsigned long long context = 0;
    int sharedBytes = 0;
    int carveout = 0;
    /// The largest blocks that the kernel launches with, that what stands for
    /// it does, and that all stages do.
    int ownThreads = 0;
    int originalThreads = 0;
    int mostThreads = INT32_MAX;
    size_t ownStack = 0;
    size_t stagesStack = 0;
    /// Zero if the kernel has no code for the device.
    int architecture = 0;
    /// Why the stages do not stand for that code, or null.
    const char *mismatch = nullptr;
    unsigned launches = 0;
  };

  /// To reserve more, the driver waits for all running kernels.
  static bool wouldGrowStack(const Prepared &ready) {
    size_t reserved = 0;
    return ready.stagesStack > ready.ownStack &&
           detail::succeeded(
               cudaDeviceGetLimit(&reserved, cudaLimitStackSize)) &&
           ready.ownStack <= reserved && ready.stagesStack > reserved;
  }

  /// Gives `stage` the attributes that the user set on the kernel. Returns the
  /// largest block that it launches with.
  static int prepare(Kernel stage, Prepared &wanted) {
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
    if (has.localSizeBytes > wanted.stagesStack)
      wanted.stagesStack = has.localSizeBytes;
    return !ready ? 0 : stage.keepsBlock ? has.maxThreadsPerBlock : INT32_MAX;
  }

  const char *mismatchWith(const cudaFuncAttributes &kernel) {
    if (terms.architecture && kernel.ptxVersion != terms.architecture)
      return "the split was made for another architecture";
    if (terms.seals.kernel && detail::kChecksSeals &&
        !detail::bearsSeal(terms.seals, kernel.binaryVersion,
                           kernel.ptxVersion)) {
      if (!std::exchange(hasWarned, true))
        fprintf(stderr,
                "ksplit: %s: the stages are stale, so the original runs. "
                "Its source, flags or compiler have changed: run ksplit "
                "again, with the flags of this build.\n",
                name);
      return detail::staleStages();
    }
    return nullptr;
  }

  Prepared prepare(const Launch &launch, const detail::Device &device) {
    unsigned long long context = detail::contextId();
    detail::Lock lock(mutex);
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
    // A device's code stays the same when it is reset.
    const char *mismatch =
        state.architecture ? state.mismatch : mismatchWith(wanted);
    state = {};
    state.context = context;
    state.sharedBytes = wanted.maxDynamicSharedSizeBytes;
    state.carveout = wanted.preferredShmemCarveout;
    state.ownThreads = state.originalThreads = wanted.maxThreadsPerBlock;
    state.ownStack = wanted.localSizeBytes;
    state.architecture = wanted.ptxVersion;
    state.mismatch = mismatch;
    if (mismatch)
      return state;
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
  bool hasWarned = false;
  unsigned long long loadedIn = 0;
  detail::Mutex mutex;
  Prepared prepared[detail::Device::kMost];
};

} // namespace ksplit

#endif

// A plan as the wrapper sees it, and whether it can serve a given launch.
#ifndef KSPLIT2_RUNTIME_PLAN_CUH
#define KSPLIT2_RUNTIME_PLAN_CUH

#include "adaptive.cuh"
#include "loading.cuh"
#include "seal.cuh"

/// The Plan that is made from these arguments, once. Its stages are loaded
/// whenever its kernel is.
#define KSPLIT2_NAMED_PLAN(...)                                                \
  []() -> ::ksplit2::Plan & {                                                  \
    struct KsplitSite {                                                        \
      static ::ksplit2::Plan &ksplitPlan() {                                   \
        static ::ksplit2::Plan ksplitOnly(__VA_ARGS__);                        \
        return ksplitOnly;                                                     \
      }                                                                        \
    };                                                                         \
    return ::ksplit2::detail::Announced<KsplitSite>::plan();                   \
  }()

/// One that has the name of its kernel.
#define KSPLIT2_PLAN(kernel, ...)                                              \
  KSPLIT2_NAMED_PLAN(#kernel, kernel, __VA_ARGS__)

namespace ksplit2 {

namespace detail {
inline const char *invalidConfiguration() {
  return "the configuration is invalid";
}
inline const char *staleStages() { return "the stages are stale"; }
} // namespace detail

/// A stage that spills registers to shared memory.
inline Kernel spilling(Kernel stage) {
  stage.takesDynamicShared = false;
  return stage;
}

/// When a plan runs, whichever of its variants does.
struct Terms {
  unsigned leastThreads = 0;
  unsigned smallThreads = 0;
  int architecture = 0;
  bool originalCanRun = true;
  bool isUncut = false;
  bool hasVariants = false;
  bool isAdaptive = false;
  bool isOneLaunch = true;
  Kernel fallback;
  detail::Vector<Kernel> helpers;
  detail::Seals seals;

  /// Launches with fewer threads for each multiprocessor run the original.
  Terms &fromThreads(unsigned threads) {
    leastThreads = threads;
    return *this;
  }
  /// Those with up to this many do not.
  Terms &orUpTo(unsigned threads) {
    smallThreads = threads;
    return *this;
  }
  /// The stages exist only in the code that was compiled for this, such as 90.
  Terms &onlyFor(int number) {
    architecture = number;
    return *this;
  }
  /// A launch that the stages cannot serve fails.
  Terms &withNoFallback() {
    originalCanRun = false;
    return *this;
  }
  /// The one stage is the whole kernel, and needs no scratch.
  Terms &uncut() {
    isUncut = true;
    return *this;
  }
  Terms &byDispatch() {
    hasVariants = true;
    return *this;
  }
  /// The original runs where it measures faster.
  Terms &adaptively() {
    isAdaptive = true;
    return *this;
  }
  /// Each stage goes to the stream by itself, so that it can be timed.
  Terms &stageByStage() {
    isOneLaunch = false;
    return *this;
  }
  /// Kernels of the runtime's own, which are loaded as the stages are.
  Terms &helpedBy(std::initializer_list<Kernel> kernels) {
    helpers.append(kernels.begin(), kernels.size());
    return *this;
  }
  /// This copy of the kernel runs wherever the original would.
  Terms &fallingBackOn(Kernel copy) {
    fallback = copy;
    return *this;
  }
};

/// Terms under which the stages run only if the kernel has one of these seals.
/// Its plain name is needed where the plan has another. Static, because each
/// file has its own code.
static inline Terms sealed(std::initializer_list<uint64_t> values,
                           const char *kernel = nullptr) {
  Terms terms;
  terms.seals.code = ownCode();
  terms.seals.kernel = kernel;
  terms.seals.values.append(values.begin(), values.size());
  return terms;
}

class Plan {
public:
  // Not inlined: its tables would take long to compile at each wrapper.
  [[gnu::noinline]] Plan(const char *name, Kernel original,
                         std::initializer_list<Kernel> stages,
                         const Terms &terms = {})
      : name(name), original(original), terms(*withName(terms, name)),
        races(terms.isAdaptive ? new detail::Races : nullptr),
        stages(*new detail::Vector<Kernel>) {
    this->stages.append(stages.begin(), stages.size());
  }

  const char *const name;
  /// For a callable, its wrapper.
  const Kernel original;
  /// These are never destroyed: a static destructor may launch a kernel.
  const Terms &terms;
  detail::Races *const races;

  int size() const { return int(stages.size()); }

  int indexOf(Kernel stage) const {
    int index = 0;
    while (stages[size_t(index)].address != stage.address)
      ++index;
    return index;
  }

  /// From now on the stages are loaded with the kernel, or not at all.
  detail::Vector<Kernel> takeCompanions() {
    __atomic_store_n(&hasCompanions, true, __ATOMIC_RELAXED);
    detail::Vector<Kernel> companions = stages;
    for (Kernel helper : terms.helpers)
      companions.add(helper);
    if (terms.fallback.address)
      companions.add(terms.fallback);
    return companions;
  }

  bool isEverWorthwhile() const { return terms.leastThreads != UINT32_MAX; }

  /// For before any launch of the original too, as a later one may be split.
  /// False if the stages are not loaded, and loading them now might hang.
  bool loadStages(const Launch &launch) {
    if (!__atomic_load_n(&hasCompanions, __ATOMIC_RELAXED))
      return true;
    // Twice the context, plus one if they are loaded.
    unsigned long long known = __atomic_load_n(&loadedIn, __ATOMIC_RELAXED);
    if (known == 0 || known / 2 != detail::contextId()) {
      bool areLoaded = Companions::loadWith(
          original.address,
          launch.original ? launch.original->kernel : original.address);
      known = 2 * detail::contextId() + areLoaded;
      __atomic_store_n(&loadedIn, known, __ATOMIC_RELAXED);
    }
    return known % 2 != 0 || !terms.originalCanRun || terms.fallback.address;
  }

  bool isWorthwhile(const Launch &launch, int multiprocessors) const {
    double threads = double(volume(launch.grid)) * double(volume(launch.block));
    return isEverWorthwhile() &&
           (threads >= double(terms.leastThreads) * multiprocessors ||
            (terms.smallThreads != 0 &&
             threads <= double(terms.smallThreads) * multiprocessors));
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

  static Terms *withName(const Terms &terms, const char *name) {
    auto *copy = new Terms(terms);
    if (!copy->seals.kernel)
      copy->seals.kernel = name;
    return copy;
  }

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
    if (!terms.seals.values.empty() && detail::kChecksSeals &&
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
    // A library's kernel is not known, but was compiled along with the stages.
    const bool isOfLibrary = launch.original && !launch.original->kernel;
    cudaFuncAttributes wanted{};
    if (!detail::succeeded(cudaFuncGetAttributes(
            &wanted, isOfLibrary       ? stages[0].address
                     : launch.original ? launch.original->kernel
                                       : original.address)))
      return {};
    if (isOfLibrary)
      wanted.maxThreadsPerBlock = int(launch.block.x);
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
    for (Kernel stage : stages) {
      int threads = prepare(stage, state);
      state.mostThreads =
          threads < state.mostThreads ? threads : state.mostThreads;
    }
    return state;
  }

  detail::Vector<Kernel> &stages;
  bool hasCompanions = false;
  bool hasWarned = false;
  unsigned long long loadedIn = 0;
  detail::Mutex mutex;
  Prepared prepared[detail::Device::kMost];
};

namespace detail {

/// Its member is made before `main`, although `Site` is local to a wrapper.
template <class Site> struct Announced {
  static const Companions companions;

  static Plan &plan() {
    (void)&companions;
    return Site::ksplitPlan();
  }
};

template <class Site>
const Companions
    Announced<Site>::companions(Site::ksplitPlan().original,
                                Site::ksplitPlan().takeCompanions());

} // namespace detail

} // namespace ksplit2

#endif

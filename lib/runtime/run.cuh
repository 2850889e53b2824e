// One call of a wrapper. The wrapper picks a variant, says what that requires
// and names its stages. `orElse` then runs those, or the user's kernel.
//
//   Run run(plan, launch);
//   if (mode == 0) {
//     run.requireApart({in, Range(0, 7)}, {out, Range(0, 7)});
//     run.stages([&](Grid<Carried> &grid) { grid.launch(first, in); ... });
//   }
//   run.orElse(kernel, mode, in, out);
#ifndef KSPLIT2_RUNTIME_RUN_CUH
#define KSPLIT2_RUNTIME_RUN_CUH

#include "batches.cuh"
#include "closures.cuh"
#include "mappings/grid.cuh"
#include "obstacles.cuh"
#include "ranges.cuh"

namespace ksplit2 {
namespace detail {

template <class... Parameters> struct Signature {};

/// By value, which drops `const` and `__restrict__` as a function's type does.
template <class... Parameters>
Signature<Parameters...> signatureOf(Parameters...);

template <class T>
using StageParameter = std::conditional_t<std::is_array<T>::value,
                                          Held<std::remove_const_t<T>>, T>;

template <class Closure, class AnyGrid>
AnyGrid gridOf(void (Closure::*)(AnyGrid &) const);

} // namespace detail

/// Launches the user's own kernel. A wrapper has its own copy of the
/// parameters, and would convert arguments to their old types.
template <class... Parameters, class... Arguments>
void launchOriginal(void (*kernel)(Parameters...), const Launch &launch,
                    Arguments &...arguments) {
  static_assert(std::is_same<decltype(detail::signatureOf(arguments...)),
                             detail::Signature<Parameters...>>::value,
                "ksplit: the stages are stale, as the kernel's parameters have "
                "changed; run ksplit again");
  void *addresses[] = {(void *)__builtin_addressof(arguments)..., nullptr};
  detail::submit(detail::stepOf(kernel, launch), addresses, launch.stream);
}

/// In the wrapper of a callable, it stands for the kernel.
struct AsCalled;
constexpr AsCalled *asCalled() { return nullptr; }

template <class... Arguments>
void launchOriginal(AsCalled *, const Launch &launch, Arguments &...) {
  if (launch.original->kernel)
    launch.original->repeat(*launch.original, launch);
  else
    launch.original->isWanted = true;
}

class Run {
public:
  Run(Plan &plan, const Launch &launch) : Run(plan, launch, false) {}
  ~Run() {
    if (closure)
      destroy(closure);
  }
  Run(const Run &) = delete;
  Run &operator=(const Run &) = delete;

  /// Whether the grid has this many threads for each multiprocessor.
  bool hasThreads(unsigned count) {
    bool suffices =
        obstacle ||
        double(volume(launch.grid)) * double(volume(launch.block)) >=
            double(count) * detail::Device::current()->multiprocessors();
    isTooSmall |= !suffices;
    return suffices || takesAnyVariant;
  }

  /// Whether it has no more than this many for each.
  bool hasAtMost(unsigned count) {
    bool fits =
        obstacle ||
        double(volume(launch.grid)) * double(volume(launch.block)) <=
            double(count) * detail::Device::current()->multiprocessors();
    isTooLarge |= !fits;
    return fits;
  }

  // These call CUDA only while the stages may still run.
  void requireApart(Region left, Region right) {
    require(obstacle || apart(left, right), mayOverlap());
  }
  void requireNonZero(Range value) { require(nonZero(value), mayOverlap()); }
  void requireOutside(Range value, int64_t low, int64_t high) {
    require(outside(value, low, high), mayOverlap());
  }
  void requireBounded(int64_t trips) {
    require(trips >= 0, "the arguments give a loop no bound");
  }
  template <class T>
  void requireReadable(const volatile void *base, int64_t offset) {
    require(obstacle || isReadable<T>(base, offset), hidesSelector());
  }
  void requireWithin(int64_t offset, int64_t size) {
    require(offset >= 0 && offset < size, hidesSelector());
  }

  void keepShared(size_t bytes) { needs.sharedBytes = bytes; }
  void keepDynamicShared() { needs.keepsDynamicShared = true; }
  void keepTables(size_t bytes) { needs.tableBytes = bytes; }
  void keepArrays(size_t bytesPerThread) { needs.arrayBytes = bytesPerThread; }
  void limitBatches(uint64_t blocks) { needs.mostBlocks = blocks; }
  void waitForLoops() { needs.waits = true; }

  /// `launchAll` will be called for each batch, with the grid that it takes.
  template <class Closure> Run &stages(Closure launchAll) {
    using AnyGrid = decltype(detail::gridOf(&Closure::operator()));
    needs.warpBytes = AnyGrid::kWarpBytes;
    // A graph must not hold the scratch.
    require(obstacle || plan.terms.originalCanRun || !needs.takesScratch() ||
                !detail::isCaptured(launch.stream),
            detail::capturedStream());
    if (obstacle)
      return *this;
    closure = ::new Closure(launchAll);
    destroy = [](void *held) { ::delete static_cast<Closure *>(held); };
    invoke = [](void *held, const Launcher &launcher, void *scratch) {
      AnyGrid grid(launcher, scratch);
      (*static_cast<Closure *>(held))(grid);
    };
    return *this;
  }

  /// For a variant that is one stage, in the user's blocks.
  template <class Stage, class... Arguments>
  void stage(Stage only, Arguments &...arguments) {
    stages([&, only](Grid<> &grid) { grid.launch(only, arguments...); });
  }

  template <class AnyKernel, class... Arguments>
  void orElse(AnyKernel *kernel, Arguments &...arguments) {
    const char *reason = whyNoStages();
    const detail::TimedLaunch timed(reason ? nullptr : plan.races, launch);
    if (!triesStages(reason ? reason : timed.obstacle()))
      fallBack(launch, kernel, arguments...);
  }

protected:
  Run(Plan &plan, const Launch &launch, bool atAnySize)
      : plan(plan), launch(launch),
        obstacle(detail::obstacle(plan, launch, atAnySize)) {}

  /// Null if a variant was chosen, and can run.
  const char *whyNoStages() const {
    return obstacle || closure ? obstacle
           : isTooSmall        ? detail::smallGrid()
           : isTooLarge        ? "the grid is too large to gain"
                               : "the arguments fit no variant";
  }

  /// `launcher` has all but the batch. Returns the number of batches, or zero
  /// with the `reason`.
  uint64_t send(Launcher launcher, bool poison, const char *&reason) const {
    return detail::runBatches(
        plan.terms, needs, launcher.whole,
        [&](const Batch &batch, void *scratch) {
          launcher.batch = batch;
          invoke(closure, launcher, scratch);
        },
        poison, reason);
  }

  template <class AnyKernel, class... Arguments>
  void fallBack(const Launch &shape, AnyKernel *kernel,
                Arguments &...arguments) {
    if (plan.terms.fallback.address && plan.fallsBackOnCopy(shape))
      launchCopy(shape, kernel, arguments...);
    else
      launchOriginal(kernel, shape, arguments...);
  }

  Plan &plan;
  const Launch launch;
  /// For a variant that was passed over.
  bool isTooSmall = false;
  bool isTooLarge = false;
  bool takesAnyVariant = false;

private:
  static const char *mayOverlap() { return "the arguments may overlap"; }
  static const char *hidesSelector() {
    return "the arguments do not point to the value that selects the arm";
  }

  template <class AnyKernel, class... Arguments>
  void launchCopy(const Launch &shape, AnyKernel *, Arguments &...arguments) {
    launchOriginal(reinterpret_cast<AnyKernel *>(
                       const_cast<void *>(plan.terms.fallback.address)),
                   shape, arguments...);
  }
  template <class... Arguments>
  void launchCopy(const Launch &shape, AsCalled *, Arguments &...arguments) {
    using Copy = void(detail::StageParameter<Arguments>...);
    void *addresses[] = {(void *)__builtin_addressof(arguments)..., nullptr};
    shape.original->begin(*shape.original);
    detail::submit(detail::stepOf(reinterpret_cast<Copy *>(const_cast<void *>(
                                      plan.terms.fallback.address)),
                                  shape),
                   addresses, shape.stream);
  }

  void require(bool holds, const char *otherwise) {
    if (!holds && !obstacle)
      obstacle = otherwise;
  }

  /// False if the original must run.
  bool triesStages(const char *reason) {
    uint64_t batches =
        reason ? 0 : send({launch, {}, nullptr, nullptr}, false, reason);
    if (reason && !plan.terms.originalCanRun && !detail::settings().disabled &&
        strcmp(reason, detail::invalidConfiguration()) != 0 &&
        strcmp(reason, detail::staleStages()) != 0) {
      detail::failLaunch(plan, launch, reason);
      return true;
    }
    detail::log(plan, reason, batches);
    return !reason;
  }

  const char *obstacle;
  detail::Needs needs;
  void *closure = nullptr;
  void (*invoke)(void *closure, const Launcher &, void *scratch) = nullptr;
  void (*destroy)(void *closure) = nullptr;
};

} // namespace ksplit2

#endif

// Stands in for ksplit.cuh in the builds of `validate` and `tune`. A wrapper
// hands its launch to the checker library, and then runs the original.
#ifndef KSPLIT_RUNTIME_CHECK_CUH
#define KSPLIT_RUNTIME_CHECK_CUH

#include "ksplit.cuh"

#ifdef __CUDACC__
#include "Interface.h"
#include "check_settings.h"
#include <dlfcn.h>
#include <functional>
#include <vector>

// Defined on nvcc's command line, along with the pass's flags.
#ifndef KSPLIT_CHECK_TOKEN
#define KSPLIT_CHECK_TOKEN none
#endif
#define KSPLIT_QUOTE_(text) #text
#define KSPLIT_QUOTE(text) KSPLIT_QUOTE_(text)

namespace ksplit {

inline checker::Pointer argument(const char *name, const volatile void *pointer,
                                 unsigned elementBytes, const char *reals,
                                 bool atomic) {
  return {name,  reinterpret_cast<uintptr_t>(pointer), 0, elementBytes, reals,
          atomic};
}

/// A __device__ variable, by the address that host code knows it under.
template <class T>
checker::Pointer symbol(const char *name, const volatile T &variable,
                        unsigned elementBytes, const char *reals, bool atomic) {
  return argument(name, &reinterpret_cast<const volatile char &>(variable),
                  elementBytes, reals, atomic);
}

/// What a kernel may write.
struct Memory {
  std::vector<checker::Pointer> arguments;
  std::vector<checker::Pointer> symbols;
  /// Why that cannot be checked, or null.
  const char *refusal;
};

namespace detail {

/// Null if it cannot be loaded. The reason is left with the results.
inline const checker::Library *checkerLibrary() {
  static const checker::Library *const loaded = [] {
    void *handle = dlopen(KSPLIT_CHECK_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    auto *library = static_cast<const checker::Library *>(
        handle ? dlsym(handle, "KsplitChecker") : nullptr);
    if (library) {
      library->Start({KSPLIT_CHECK_RESULTS, KSPLIT_CHECK_ENOUGH,
                      KSPLIT_CHECK_TIMED, KSPLIT_CHECK_TUNES});
    } else if (std::FILE *file = std::fopen(KSPLIT_CHECK_LOAD_ERROR, "w")) {
      const char *reason = dlerror();
      std::fputs(reason ? reason : "", file);
      std::fclose(file);
    }
    return library;
  }();
  return loaded;
}

/// Before the user's static constructors, which may allocate.
__attribute__((constructor(101))) static void loadChecker() {
  checkerLibrary();
}

/// A check holds up other threads at their next CUDA call, so none of them may
/// then be inside the runtime with one of its locks.
inline std::mutex &checkMutex() {
  static std::mutex *const mutex = new std::mutex;
  return *mutex;
}

inline bool resolve(checker::Pointer &variable) {
  // Only const void * selects the overloads that take an address.
  const void *onHost = reinterpret_cast<const void *>(variable.Address);
  void *onDevice = nullptr;
  size_t bytes = 0;
  if (succeeded(cudaGetSymbolAddress(&onDevice, onHost)) &&
      succeeded(cudaGetSymbolSize(&bytes, onHost))) {
    variable.Address = reinterpret_cast<uintptr_t>(onDevice);
    variable.Bytes = bytes;
    return true;
  }
  // A __managed__ variable has one address everywhere.
  cudaPointerAttributes attributes{};
  return succeeded(cudaPointerGetAttributes(&attributes, onHost)) &&
         attributes.type == cudaMemoryTypeManaged;
}

/// The slowest dimension first, so that the blocks stay neighbours in memory.
inline dim3 halved(dim3 grid, unsigned times) {
  for (; times > 0; --times) {
    unsigned &extent = grid.z > 1 ? grid.z : grid.y > 1 ? grid.y : grid.x;
    extent -= extent / 2;
  }
  return grid;
}

} // namespace detail

inline void lap(unsigned stage) { detail::checkerLibrary()->Lap(stage); }

/// The splits that could stand for one launch.
class Contest {
public:
  explicit Contest(const Launch &given) : given(given), current(given) {}

  /// What the versions must be launched with. Its grid may shrink.
  const Launch &launch() const { return current; }

  template <class Frame, class Check, class Stages>
  void enter(Plan &plan, const Launch &launch, Check check, Stages stages) {
    const char *obstacle = detail::obstacle(
        plan, launch, detail::frameBytes<Frame>(), /*atAnySize=*/true);
    add({&plan, detail::frameBytes<Frame>(),
         [stages](const Batch &batch, void *frames) {
           stages(batch, static_cast<Frame *>(frames));
         }},
        obstacle ? obstacle : detail::obstacle(check()));
  }

  /// Leaves memory as it was.
  void hold(const char *kernel, bool mayShrink,
            std::function<void()> launchOriginal, Memory memory) {
    if (!detail::checkerLibrary())
      return;
    original = std::move(launchOriginal);
    std::vector<checker::Pointer> &pointers = memory.arguments;
    checker::Request request{kernel,
                             KSPLIT_QUOTE(KSPLIT_CHECK_TOKEN),
                             splits.front().plan,
                             memory.refusal,
                             mayShrink,
                             volume(given.grid) * volume(given.block),
                             {given.grid.x, given.grid.y, given.grid.z,
                              given.block.x, given.block.y, given.block.z,
                              given.sharedBytes},
                             given.stream,
                             pointers.data(),
                             pointers.size(),
                             candidates.data(),
                             candidates.size(),
                             [](void *self, checker::Run what) {
                               return static_cast<Contest *>(self)->run(what);
                             },
                             this};
    if (!detail::checkerLibrary()->Sample(request))
      return;
    for (checker::Pointer each : memory.symbols) {
      detail::RelaxedCapture relaxed;
      if (!detail::resolve(each))
        request.Refusal =
            "a __device__ variable that it writes cannot be found";
      pointers.push_back(each);
    }
    request.Pointers = pointers.data();
    request.PointerCount = pointers.size();
    detail::checkerLibrary()->Check(request);
  }

private:
  struct Split {
    const Plan *plan;
    size_t frameBytes;
    std::function<void(const Batch &, void *)> stages;
  };

  /// Not inlined, as a hundred copies would take long to compile.
  [[gnu::noinline]] void add(Split &&split, const char *obstacle) {
    const Plan &plan = *split.plan;
    candidates.push_back(
        {plan.name, obstacle,
         !obstacle && !plan.isWorthwhile(
                          given, detail::Device::current()->multiprocessors()),
         unsigned(plan.size())});
    splits.push_back(std::move(split));
  }

  checker::Launched run(checker::Run what) {
    cudaError_t pending = cudaPeekAtLastError();
    current.grid = detail::halved(given.grid, what.Halvings);
    uint64_t batches = 1;
    if (what.Split) {
      const Split &split = splits[what.Split - candidates.data()];
      batches = detail::runBatches(split.plan->terms, current, split.frameBytes,
                                   split.stages, what.PoisonsScratch);
    } else {
      original();
    }
    // An error that the program left pending stays so.
    bool failed = cudaPeekAtLastError() != pending;
    return {batches, volume(current.grid) * volume(current.block),
            failed ? cudaGetErrorString(cudaGetLastError()) : nullptr};
  }

  std::lock_guard<std::mutex> lock{detail::checkMutex()};
  const Launch given;
  Launch current;

  std::vector<checker::Candidate> candidates;
  std::vector<Split> splits;
  std::function<void()> original;
};

template <class Frame, class Check, class Original, class Stages>
void checkChain(Plan &plan, const Launch &launch, Check check,
                Original original, Stages stages, Memory memory) {
  {
    Contest alone(launch);
    alone.enter<Frame>(plan, launch, check, stages);
    alone.hold(plan.name, /*mayShrink=*/false, original, std::move(memory));
  }
  if (plan.terms.originalCanRun)
    original();
  else
    runChain<Frame>(plan, launch, check, original, stages);
}

} // namespace ksplit

#endif
#endif

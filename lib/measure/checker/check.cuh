// Stands in for ksplit.cuh in the build that `ksplit validate` makes. A wrapper
// hands its launch to the checker library, and then runs the original.
#ifndef KSPLIT_RUNTIME_CHECK_CUH
#define KSPLIT_RUNTIME_CHECK_CUH

#include "ksplit.cuh"

#ifdef __CUDACC__
#include "Interface.h"
#include "check_settings.h"
#include <dlfcn.h>
#include <vector>

// Defined on nvcc's command line, along with the pass's flags.
#ifndef KSPLIT_CHECK_TOKEN
#define KSPLIT_CHECK_TOKEN none
#endif
#define KSPLIT_QUOTE_(text) #text
#define KSPLIT_QUOTE(text) KSPLIT_QUOTE_(text)

namespace ksplit {

inline checker::Pointer argument(const char *name, const volatile void *pointer,
                                 unsigned elementBytes, bool floating,
                                 bool atomic) {
  return {name,     reinterpret_cast<uintptr_t>(pointer),
          0,        elementBytes,
          floating, atomic};
}

/// A __device__ variable, by the address that host code knows it under.
struct Symbol {
  checker::Pointer onHost;
};

template <class T>
Symbol symbol(const char *name, const volatile T &variable,
              bool atomic = false) {
  using Element = std::remove_all_extents_t<T>;
  return Symbol{argument(
      name, &reinterpret_cast<const volatile char &>(variable), sizeof(Element),
      std::is_floating_point<Element>::value, atomic)};
}

namespace detail {

/// Null if it cannot be loaded. The reason is left with the results.
inline const checker::Library *checkerLibrary() {
  static const checker::Library *const loaded = [] {
    void *handle = dlopen(KSPLIT_CHECK_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    auto *library = static_cast<const checker::Library *>(
        handle ? dlsym(handle, "KsplitChecker") : nullptr);
    if (library) {
      library->Start(KSPLIT_CHECK_RESULTS, KSPLIT_CHECK_TIMED);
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

inline bool check(checker::Request request,
                  std::initializer_list<Symbol> symbols) {
  if (!checkerLibrary()->Sample(request))
    return false;
  std::vector<checker::Pointer> pointers(
      request.Pointers, request.Pointers + request.PointerCount);
  for (Symbol each : symbols) {
    RelaxedCapture relaxed;
    if (!resolve(each.onHost))
      request.Refusal = "a __device__ variable that it writes cannot be found";
    pointers.push_back(each.onHost);
  }
  request.Pointers = pointers.data();
  request.PointerCount = pointers.size();
  return checkerLibrary()->Check(request);
}

} // namespace detail

/// Leaves memory as it was, and says whether the launch proved anything.
/// `refusal` says why the kernel cannot be checked, or is null.
template <class Frame, class Check, class Original, class Stages>
bool checkOnly(Plan &plan, const Launch &launch, Check check, Original original,
               Stages stages, std::initializer_list<checker::Pointer> arguments,
               std::initializer_list<Symbol> symbols, const char *refusal) {
  auto run = [&](checker::Version which) {
    uint64_t batches = 1;
    if (which == checker::Version::Original)
      original();
    else
      batches = detail::runBatches<Frame>(
          plan.terms, launch, stages, which == checker::Version::PoisonedSplit);
    cudaError_t status = cudaGetLastError();
    return checker::Launched{
        batches, status == cudaSuccess ? nullptr : cudaGetErrorString(status)};
  };
  using Run = decltype(run);
  if (!detail::checkerLibrary())
    return false;
  std::lock_guard<std::mutex> lock(detail::checkMutex());
  const char *obstacle = detail::obstacle<Frame>(plan, launch, check, true);
  return detail::check(
      {plan.name,
       KSPLIT_QUOTE(KSPLIT_CHECK_TOKEN),
       &plan,
       obstacle,
       refusal,
       !obstacle && !plan.isWorthwhile(
                        launch, detail::Device::current()->multiprocessors()),
       volume(launch.grid) * volume(launch.block),
       {launch.grid.x, launch.grid.y, launch.grid.z, launch.block.x,
        launch.block.y, launch.block.z, launch.sharedBytes},
       launch.stream,
       arguments.begin(),
       arguments.size(),
       [](void *closure, checker::Version which) {
         return (*static_cast<Run *>(closure))(which);
       },
       &run},
      symbols);
}

template <class Frame, class Check, class Original, class Stages>
void checkChain(Plan &plan, const Launch &launch, Check check,
                Original original, Stages stages,
                std::initializer_list<checker::Pointer> arguments,
                std::initializer_list<Symbol> symbols, const char *refusal) {
  checkOnly<Frame>(plan, launch, check, original, stages, arguments, symbols,
                   refusal);
  if (plan.terms.originalCanRun)
    original();
  else
    runChain<Frame>(plan, launch, check, original, stages);
}

/// For one of many candidates, so it takes few launches: the first that proves
/// anything, and each that is twice as large as all before.
template <class Frame, class Check, class Original, class Stages>
void tryChain(Plan &plan, const Launch &launch, Check check, Original original,
              Stages stages, std::initializer_list<checker::Pointer> arguments,
              std::initializer_list<Symbol> symbols, const char *refusal) {
  static std::atomic<uint64_t> mostThreads{0};
  uint64_t threads = volume(launch.grid) * volume(launch.block);
  if (threads / 2 >= mostThreads &&
      checkOnly<Frame>(plan, launch, check, original, stages, arguments,
                       symbols, refusal))
    mostThreads = threads;
}

} // namespace ksplit

#endif
#endif

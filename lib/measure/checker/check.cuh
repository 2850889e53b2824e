// Stands in for ksplit.cuh in the builds of `validate` and `tune`. A wrapper
// hands its launch to the checker library, and then runs the original.
//
// It includes no header that nvcc has not included already, but for those with
// a suffix. A program named `compare` or `vector` on the user's include path
// would be read in place of the standard header.
#ifndef KSPLIT_RUNTIME_CHECK_CUH
#define KSPLIT_RUNTIME_CHECK_CUH

#include "ksplit.cuh"

#ifdef __CUDACC__
#include "Interface.h"
#include "check_settings.h"
#include <dlfcn.h>
#include <initializer_list>
#include <stdio.h>
#include <stdlib.h>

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
  return {name,         reinterpret_cast<uintptr_t>(pointer),
          false,        0,
          elementBytes, reals,
          atomic};
}

/// A __device__ variable, by the address that host code knows it under.
template <class T>
checker::Pointer symbol(const char *name, const volatile T &variable,
                        unsigned elementBytes, const char *reals, bool atomic) {
  checker::Pointer result =
      argument(name, (const void *)__builtin_addressof(variable), elementBytes,
               reals, atomic);
  result.IsVariable = true;
  return result;
}

template <class T> checker::Value bytesOf(const T &parameter) {
  // Only this form of cast drops a __restrict__.
  return {(const char *)__builtin_addressof(parameter), sizeof parameter};
}

/// Never launched. It leads the checker to the module of this source file.
static __global__ void moduleMark() {}
static inline const void *thisModule() {
  return reinterpret_cast<const void *>(moduleMark);
}

/// What a kernel may write. Valid only as an argument of a call.
struct Memory {
  /// Why that cannot be checked, or null.
  const char *refusal;
  const void *kernelOfModule;
  std::initializer_list<checker::Pointer> pointers;
  /// As in checker::Request.
  bool writesAnywhere;
  std::initializer_list<checker::Value> values;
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
                      KSPLIT_CHECK_TIMED, KSPLIT_CHECK_TUNES,
                      KSPLIT_CHECK_PATIENCE});
    } else if (FILE *file = fopen(KSPLIT_CHECK_LOAD_ERROR, "w")) {
      const char *reason = dlerror();
      fputs(reason ? reason : "", file);
      fclose(file);
    }
    return library;
  }();
  return loaded;
}

/// Before the user's static constructors, which may allocate.
__attribute__((constructor(101))) static void loadChecker() {
  checkerLibrary();
}

/// Of plain values. The runtime on disk may be too old to have a list.
template <class T> class ContestList {
public:
  ContestList() = default;
  ~ContestList() { free(items); }
  ContestList(const ContestList &) = delete;
  ContestList &operator=(const ContestList &) = delete;

  void add(const T &item) {
    items = static_cast<T *>(realloc(items, (count + 1) * sizeof(T)));
    if (!items)
      abort();
    items[count++] = item;
  }
  T *begin() const { return items; }
  T *end() const { return items + count; }
  size_t size() const { return count; }

private:
  T *items = nullptr;
  size_t count = 0;
};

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

/// Sets `obstacle` if nothing ran. An older runtime does not say why, and has
/// only one reason.
template <class Stages>
auto sendStages(int, const Terms &terms, const Launch &launch, size_t bytes,
                const Stages &stages, bool poison, const char **obstacle)
    -> decltype(runBatches(terms, launch, bytes, stages, poison, obstacle)) {
  return runBatches(terms, launch, bytes, stages, poison, obstacle);
}
template <class Stages>
uint64_t sendStages(long, const Terms &terms, const Launch &launch,
                    size_t bytes, const Stages &stages, bool poison,
                    const char **obstacle) {
  *obstacle = "there is no scratch memory";
  return runBatches(terms, launch, bytes, stages, poison);
}

} // namespace detail

inline void lap(unsigned stage) { detail::checkerLibrary()->Lap(stage); }

/// The splits that could stand for one launch.
class Contest {
public:
  explicit Contest(const Launch &given) : given(given), current(given) {
    if (library)
      library->Lock();
  }
  ~Contest() {
    for (const Split &each : splits)
      each.destroy(each.stages);
    if (library)
      library->Unlock();
  }
  Contest(const Contest &) = delete;
  Contest &operator=(const Contest &) = delete;

  /// What the versions must be launched with. Its grid may shrink.
  const Launch &launch() const { return current; }

  template <class Frame, class Check, class Stages>
  void enter(Plan &plan, const Launch &launch, Check check, Stages stages) {
    if (!library)
      return;
    library->Loading(plan.name);
    const char *obstacle = detail::obstacle(
        plan, launch, detail::frameBytes<Frame>(), /*atAnySize=*/true);
    add({&plan, detail::frameBytes<Frame>(), ::new Stages(stages),
         [](void *closure, const Batch &batch, void *frames) {
           (*static_cast<Stages *>(closure))(batch,
                                             static_cast<Frame *>(frames));
         },
         [](void *closure) { ::delete static_cast<Stages *>(closure); }},
        obstacle ? obstacle : detail::obstacle(check()));
  }

  /// Leaves memory as it was.
  template <class Original>
  void hold(const char *kernel, bool mayShrink, Original launchOriginal,
            const Memory &memory) {
    original = &launchOriginal;
    runOriginal = [](void *closure) { (*static_cast<Original *>(closure))(); };
    if (library)
      ask(kernel, mayShrink, memory);
  }

private:
  struct Split {
    Plan *plan;
    size_t frameBytes;
    void *stages;
    void (*run)(void *stages, const Batch &batch, void *frames);
    void (*destroy)(void *stages);
  };

  /// Not inlined, as a hundred copies would take long to compile.
  [[gnu::noinline]] void add(const Split &split, const char *obstacle) {
    const Plan &plan = *split.plan;
    candidates.add(
        {plan.name, obstacle,
         !obstacle && !plan.isWorthwhile(
                          given, detail::Device::current()->multiprocessors()),
         unsigned(plan.size())});
    splits.add(split);
  }

  void ask(const char *kernel, bool mayShrink, const Memory &memory) {
    kernelOfModule = memory.kernelOfModule;
    for (const checker::Pointer &each : memory.pointers)
      pointers.add(each);
    checker::Request request{
        kernel,
        KSPLIT_QUOTE(KSPLIT_CHECK_TOKEN),
        splits.begin()->plan,
        memory.refusal,
        mayShrink,
        volume(given.grid) * volume(given.block),
        {given.grid.x, given.grid.y, given.grid.z, given.block.x, given.block.y,
         given.block.z, given.sharedBytes},
        given.stream,
        pointers.begin(),
        pointers.size(),
        memory.writesAnywhere,
        memory.values.begin(),
        memory.values.size(),
        candidates.begin(),
        candidates.size(),
        [](void *self, void **function) {
          return static_cast<Contest *>(self)->locate(function);
        },
        [](void *self, checker::Run what) {
          return static_cast<Contest *>(self)->run(what);
        },
        this};
    if (library->Sample(request))
      library->Check(request);
  }

  const char *locate(void **function) {
    cudaFunction_t mark = nullptr;
    if (detail::succeeded(cudaGetFuncBySymbol(&mark, kernelOfModule)))
      *function = mark;
    for (checker::Pointer &each : pointers)
      if (each.IsVariable && !detail::resolve(each))
        return "a __device__ variable that it writes cannot be found";
    return nullptr;
  }

  checker::Launched run(checker::Run what) {
    cudaError_t pending = cudaPeekAtLastError();
    current.grid = detail::halved(given.grid, what.Halvings);
    uint64_t batches = 1;
    const char *obstacle = nullptr;
    if (what.Split) {
      const Split &split = splits.begin()[what.Split - candidates.begin()];
      batches = detail::sendStages(
          0, split.plan->terms, current, split.frameBytes,
          [&](const Batch &batch, void *frames) {
            split.run(split.stages, batch, frames);
          },
          what.PoisonsScratch, &obstacle);
    } else {
      runOriginal(original);
    }
    // An error that the program left pending stays so.
    bool failed = cudaPeekAtLastError() != pending;
    return {batches, obstacle, volume(current.grid) * volume(current.block),
            failed ? cudaGetErrorString(cudaGetLastError()) : nullptr};
  }

  const checker::Library *const library = detail::checkerLibrary();
  const Launch given;
  Launch current;

  detail::ContestList<checker::Candidate> candidates;
  detail::ContestList<Split> splits;
  detail::ContestList<checker::Pointer> pointers;
  const void *kernelOfModule = nullptr;
  void *original = nullptr;
  void (*runOriginal)(void *original) = nullptr;
};

template <class Frame, class Check, class Original, class Stages>
void checkChain(Plan &plan, const Launch &launch, Check check,
                Original original, Stages stages, const Memory &memory) {
  {
    Contest alone(launch);
    alone.enter<Frame>(plan, launch, check, stages);
    alone.hold(plan.name, /*mayShrink=*/false, original, memory);
  }
  if (plan.terms.originalCanRun)
    return original();
  const checker::Library *library = detail::checkerLibrary();
  if (library)
    library->TakingScratch(true);
  runChain<Frame>(plan, launch, check, original, stages);
  if (library)
    library->TakingScratch(false);
}

} // namespace ksplit

#endif
#endif

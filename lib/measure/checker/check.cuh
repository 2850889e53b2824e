// Stands in for ksplit.cuh in the builds of `validate` and `tune`. A wrapper
// hands its launch to the checker library, and then runs the original.
//
// It includes no header that nvcc has not included already, but for those with
// a suffix. A program named `compare` or `vector` on the user's include path
// would be read in place of the standard header.
#ifndef KSPLIT2_RUNTIME_CHECK_CUH
#define KSPLIT2_RUNTIME_CHECK_CUH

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

namespace ksplit2 {

namespace checker = ::ksplit::checker;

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
                      KSPLIT_CHECK_SHRINKS, KSPLIT_CHECK_PROFILES,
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

/// For the run that shows which kernels matter, and with which arguments.
inline void noteLaunch(const char *kernel, const Launch &launch,
                       std::initializer_list<checker::Integer> arguments) {
  if (const checker::Library *library = detail::checkerLibrary())
    library->Note(kernel, volume(launch.grid) * volume(launch.block),
                  arguments.begin(), arguments.size());
}

class Contest;

/// A call of a wrapper that only chooses its stages, for the contest to run.
class Entrant : public Run {
public:
  Entrant(Contest &contest, Plan &plan);

private:
  friend class Contest;
};

/// The splits that could stand for one launch.
class Contest {
public:
  explicit Contest(const Launch &given) : given(given), current(given) {
    if (library)
      library->Lock();
  }
  ~Contest() { end(); }
  Contest(const Contest &) = delete;
  Contest &operator=(const Contest &) = delete;

  /// Leaves memory as it was.
  template <class AnyKernel, class... Arguments>
  void hold(const char *name, bool mayShrink, const Memory &memory,
            AnyKernel *kernel, Arguments &...arguments) {
    auto launchIt = [&] {
      entrants[0]->fallBack(current, kernel, arguments...);
      if (given.original && std::exchange(given.original->isWanted, false))
        given.original->repeat(*given.original, current);
    };
    original = &launchIt;
    runOriginal = [](void *closure) {
      (*static_cast<decltype(launchIt) *>(closure))();
    };
    if (library)
      ask(name, mayShrink, memory);
    original = nullptr;
    end();
  }

private:
  friend class Entrant;

  void end() {
    if (library && !std::exchange(hasEnded, true))
      library->Unlock();
  }

  Plan &announce(Plan &plan) const {
    if (library)
      library->Loading(plan.name);
    return plan;
  }

  checker::Candidate candidateOf(const Entrant &entrant) const {
    const Plan &plan = entrant.plan;
    const char *obstacle = entrant.whyNoStages();
    return {plan.name, obstacle,
            !obstacle &&
                ((entrant.isTooSmall && entrant.takesAnyVariant) ||
                 !plan.isWorthwhile(
                     given, detail::Device::current()->multiprocessors())),
            unsigned(plan.size())};
  }

  static void lap(const void *plan, Kernel stage) {
    detail::checkerLibrary()->Lap(
        unsigned(static_cast<const Plan *>(plan)->indexOf(stage)));
  }

  void ask(const char *kernel, bool mayShrink, const Memory &memory) {
    kernelOfModule = memory.kernelOfModule;
    for (const Entrant *entrant : entrants)
      candidates.add(candidateOf(*entrant));
    for (const checker::Pointer &each : memory.pointers)
      pointers.add(each);
    checker::Request request{
        kernel,
        KSPLIT_QUOTE(KSPLIT_CHECK_TOKEN),
        &entrants[0]->plan,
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
      const Entrant &entrant =
          *entrants[size_t(what.Split - candidates.begin())];
      const Plan &plan = entrant.plan;
      batches = entrant.send(
          {current, {}, plan.terms.isOneLaunch ? nullptr : lap, &plan},
          what.PoisonsScratch, obstacle);
      // So both times include the wait. A fault shows again after it.
      if (given.original && given.original->waits)
        (void)cudaStreamSynchronize(given.stream);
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

  bool hasEnded = false;
  detail::Vector<Entrant *> entrants;
  detail::Vector<checker::Candidate> candidates;
  detail::Vector<checker::Pointer> pointers;
  const void *kernelOfModule = nullptr;
  void *original = nullptr;
  void (*runOriginal)(void *original) = nullptr;
};

// Not inlined, as a hundred copies would take long to compile.
[[gnu::noinline]] inline Entrant::Entrant(Contest &contest, Plan &plan)
    : Run(contest.announce(plan), contest.given, /*atAnySize=*/true) {
  contest.entrants.add(this);
}

/// Stands in for a Run. It checks the stages, and then runs the original.
class CheckedRun : private Contest, public Entrant {
public:
  CheckedRun(Plan &plan, const Launch &launch)
      : Contest(launch), Entrant(*this, plan) {
    takesAnyVariant = true;
  }

  template <class Closure> CheckedRun &stages(Closure launchAll) {
    Run::stages(launchAll);
    return *this;
  }

  template <class AnyKernel, class... Arguments>
  void orElse(const Memory &memory, AnyKernel *kernel,
              Arguments &...arguments) {
    hold(plan.name, /*mayShrink=*/false, memory, kernel, arguments...);
    if (plan.terms.originalCanRun)
      return fallBack(launch, kernel, arguments...);
    const checker::Library *loaded = detail::checkerLibrary();
    if (loaded)
      loaded->TakingScratch(true);
    Run::orElse(kernel, arguments...);
    if (loaded)
      loaded->TakingScratch(false);
  }
};

} // namespace ksplit2

#endif
#endif

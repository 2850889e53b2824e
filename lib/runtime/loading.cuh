// CUDA loads a kernel at its first use, and all later work then waits for the
// kernels that were running. A program that cannot afford that loads its kernel
// beforehand. So the stages are loaded with the kernel, or not at all.
//
// Their addresses in a __device__ variable would have the driver do this, but
// ptxas gives such kernels up to 16 more registers.
#ifndef KSPLIT2_RUNTIME_LOADING_CUH
#define KSPLIT2_RUNTIME_LOADING_CUH

#include "device.cuh"
#include "launch.cuh"

namespace ksplit2 {
namespace detail {

/// False also if the driver is older than 12.5, and cannot say.
inline bool isLoaded(const void *kernel) {
#if CUDART_VERSION >= 12010
  constexpr unsigned kSince = 12050;
  using Ask = int(void *, void *);
  static const auto libraryOf =
      driverFunction<Ask>("cuKernelGetLibrary", kSince);
  static const auto moduleOf =
      driverFunction<Ask>("cuLibraryGetModule", kSince);
  static const auto countOf =
      driverFunction<Ask>("cuModuleGetFunctionCount", kSince);
  static const auto kernelName = driverFunction<Ask>("cuKernelGetName", kSince);
  static const auto functionName = driverFunction<Ask>("cuFuncGetName", kSince);
  static const auto stateOf = driverFunction<Ask>("cuFuncIsLoaded", kSince);
  static const auto list = driverFunction<int(void **, unsigned, void *)>(
      "cuModuleEnumerateFunctions", kSince);
  // Any more direct way to the function would load it.
  cudaKernel_t handle = nullptr;
  void *library = nullptr;
  void *module = nullptr;
  const char *wanted = nullptr;
  unsigned count = 0;
  if (!libraryOf || !moduleOf || !countOf || !kernelName || !functionName ||
      !stateOf || !list || !succeeded(cudaGetKernel(&handle, kernel)) ||
      kernelName(static_cast<void *>(&wanted), handle) ||
      libraryOf(static_cast<void *>(&library), handle) ||
      moduleOf(static_cast<void *>(&module), library) ||
      countOf(&count, module))
    return false;
  Vector<void *> functions;
  while (functions.size() < count)
    functions.add(nullptr);
  if (list(functions.begin(), count, module))
    return false;
  for (void *function : functions) {
    const char *name = nullptr;
    int state = 0;
    if (functionName(static_cast<void *>(&name), function) == 0 &&
        strcmp(name, wanted) == 0)
      return stateOf(&state, function) == 0 && state != 0;
  }
#endif
  (void)kernel;
  return false;
}

} // namespace detail

/// The base of a stage's parameter that tells it the user's threads.
struct MappedThreads {};

namespace detail {

template <class Base, class... Types> constexpr bool anyIs() {
  for (bool matches : {false, std::is_base_of<Base, Types>::value...})
    if (matches)
      return true;
  return false;
}

} // namespace detail

/// A kernel's address. The parameter types pick one of several overloads.
struct Kernel {
  const void *address = nullptr;
  bool keepsBlock = true;
  bool takesDynamicShared = true;

  Kernel() = default;
  template <class... Parameters>
  Kernel(void (*function)(Parameters...))
      : address(reinterpret_cast<const void *>(function)),
        keepsBlock(detail::anyIs<Batch, Parameters...>() ||
                   !detail::anyIs<MappedThreads, Parameters...>()),
        takesDynamicShared(keepsBlock) {}
};

/// Says, before `main`, which stages go with a kernel.
class Companions {
public:
  Companions(Kernel original, const detail::Vector<Kernel> &stages) {
    detail::Lock lock(all().mutex);
    for (Kernel stage : stages)
      all().stages.add(
          {this, original.address, stage.address, 0, false, nullptr});
  }
  /// An instance that runs a callable has the stages of what `keyOf` returns.
  Companions(Kernel instance, const void *(*keyOf)()) {
    detail::Lock lock(all().mutex);
    all().stages.add({this, instance.address, nullptr, 0, false, keyOf});
  }
  /// A shared library may be unloaded.
  ~Companions() {
    detail::Lock lock(all().mutex);
    for (size_t index = all().stages.size(); index-- > 0;)
      if (all().stages[index].owner == this)
        all().stages.remove(index);
  }
  Companions(const Companions &) = delete;
  Companions &operator=(const Companions &) = delete;

  /// For just before `kernel` is used. Returns whether its stages are loaded.
  static bool loadWith(const void *kernel) { return loadWith(kernel, kernel); }

  /// The stages were announced with `key`. A library's `kernel` is null.
  static bool loadWith(const void *key, const void *kernel) {
    detail::Lock lock(all().mutex);
    for (const Stage &each : all().stages)
      if (each.keyOf && each.original == key)
        key = each.keyOf();
    unsigned long long context = detail::contextId();
    bool areLoaded = true;
    int wasLoaded = -1;
    for (Stage &each : all().stages) {
      if (each.original != key)
        continue;
      context = context ? context : detail::enterContext();
      if (!context)
        return false;
      if (each.context != context) {
        wasLoaded =
            wasLoaded < 0 ? kernel && detail::isLoaded(kernel) : wasLoaded;
        cudaFuncAttributes unused{};
        each.context = context;
        each.isLoaded = wasLoaded ? detail::isLoaded(each.address)
                                  : detail::succeeded(cudaFuncGetAttributes(
                                        &unused, each.address));
      }
      areLoaded &= each.isLoaded;
    }
    return areLoaded;
  }

private:
  struct Stage {
    const Companions *owner;
    const void *original;
    const void *address;
    /// Where it was last asked about.
    unsigned long long context;
    bool isLoaded;
    const void *(*keyOf)();
  };
  struct Registry {
    detail::Mutex mutex;
    detail::Vector<Stage> stages;
  };

  /// Never destroyed: a static destructor may launch a kernel.
  static Registry &all() {
    static Registry *const registry = new Registry;
    return *registry;
  }
};

} // namespace ksplit2

// The calls by which programs load a kernel. These overloads fit a kernel
// better than those of cuda_runtime.h, whose other helpers call them too.
// They can exist only once, so this guard has no version.
#ifndef KSPLIT_OVERLOADS_QUERIES
#define KSPLIT_OVERLOADS_QUERIES
#define KSPLIT_LOADS_STAGES(Head, KernelParameter)                             \
  Head cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *found,            \
                                         KernelParameter) {                    \
    return cudaFuncGetAttributes(found, KSPLIT_LOADED);                        \
  }                                                                            \
  Head cudaError_t cudaFuncSetAttribute(KernelParameter,                       \
                                        cudaFuncAttribute which, int value) {  \
    return cudaFuncSetAttribute(KSPLIT_LOADED, which, value);                  \
  }                                                                            \
  Head cudaError_t cudaFuncSetCacheConfig(KernelParameter,                     \
                                          cudaFuncCache preference) {          \
    return cudaFuncSetCacheConfig(KSPLIT_LOADED, preference);                  \
  }                                                                            \
  Head cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(              \
      int *blocks, KernelParameter, int threads, size_t sharedBytes) {         \
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(                      \
        blocks, KSPLIT_LOADED, threads, sharedBytes);                          \
  }
#define KSPLIT_LOADED                                                          \
  (::ksplit2::Companions::loadWith((const void *)kernel), (const void *)kernel)
KSPLIT_LOADS_STAGES(template <class... Parameters> static inline,
                    void (*kernel)(Parameters...))
KSPLIT_LOADS_STAGES(static inline, void *kernel)
#undef KSPLIT_LOADED
#undef KSPLIT_LOADS_STAGES
#endif

#endif

// Brings to a wrapper the launches whose text cannot simply call it.
#ifndef KSPLIT2_RUNTIME_INDIRECT_CUH
#define KSPLIT2_RUNTIME_INDIRECT_CUH

#include "launch.cuh"
#include "loading.cuh"

/// Stands for a kernel's name where a macro puts <<<...>>> after it. nvcc then
/// pushes the configuration and calls a function, whose job it is to pop it.
#define KSPLIT2_THROUGH(...)                                                   \
  (::ksplit2::detail::through<                                                 \
      decltype(::ksplit2::detail::plain(&__VA_ARGS__)), &__VA_ARGS__>(         \
      &__VA_ARGS__))

extern "C" cudaError_t CUDARTAPI __cudaPopCallConfiguration(dim3 *, dim3 *,
                                                            size_t *, void *);

namespace ksplit2 {
namespace detail {

/// Of a wrapper's own type, nvcc would write out the default arguments.
template <class... Parameters>
auto plain(void (*)(const Launch &, Parameters...))
    -> void (*)(const Launch &, Parameters...);

// All static, because each file decides for itself what stream 0 means.

template <class Wrapper, Wrapper wrapper, class... Parameters>
static void popAndLaunch(Parameters... arguments) {
  Launch given{};
  if (__cudaPopCallConfiguration(&given.grid, &given.block, &given.sharedBytes,
                                 static_cast<void *>(&given.stream)) ==
      cudaSuccess)
    wrapper(launch(given.grid, given.block, given.sharedBytes, given.stream),
            arguments...);
}

template <class Wrapper, Wrapper wrapper, class... Parameters>
static auto through(void (*)(const Launch &, Parameters...)) {
  return &popAndLaunch<Wrapper, wrapper, Parameters...>;
}

template <class... Parameters, size_t... Indices>
static void unpack(void (*wrapper)(const Launch &, Parameters...),
                   const Launch &launch, void **arguments,
                   std::index_sequence<Indices...>) {
  (void)arguments;
  wrapper(launch, *static_cast<Parameters *>(arguments[Indices])...);
}

} // namespace detail

/// Stands for cudaLaunchKernel.
template <class... Parameters, class Kernel>
static cudaError_t launchKernel(void (*wrapper)(const Launch &, Parameters...),
                                Kernel *kernel, dim3 grid, dim3 block,
                                void **arguments, size_t sharedBytes = 0,
                                cudaStream_t stream = nullptr) {
  // The result must be this launch's error, and no earlier one.
  if (cudaPeekAtLastError() != cudaSuccess)
    return cudaLaunchKernel((const void *)kernel, grid, block, arguments,
                            sharedBytes, stream);
  detail::unpack(wrapper, launch(grid, block, sharedBytes, stream), arguments,
                 std::index_sequence_for<Parameters...>());
  return cudaPeekAtLastError();
}

namespace detail {

/// Whether a launch with `config` is one that <<<...>>> could make. Otherwise
/// the original runs, and its stages are loaded for later launches.
inline bool reachesWrapper(const cudaLaunchConfig_t *config,
                           const void *kernel) {
  // The result must be this launch's error, and no earlier one.
  if (cudaPeekAtLastError() != cudaSuccess || !config ||
      (config->numAttrs && !config->attrs))
    return false;
  for (unsigned index = 0; index < config->numAttrs; ++index) {
    const cudaLaunchAttribute &each = config->attrs[index];
    if (each.id != cudaLaunchAttributeIgnore &&
        (each.id != cudaLaunchAttributeCooperative || each.val.cooperative) &&
        (each.id != cudaLaunchAttributeProgrammaticStreamSerialization ||
         each.val.programmaticStreamSerializationAllowed)) {
      Companions::loadWith(kernel);
      return false;
    }
  }
  return true;
}

static inline Launch launchOf(const cudaLaunchConfig_t &config) {
  return launch(config.gridDim, config.blockDim, config.dynamicSmemBytes,
                config.stream);
}

} // namespace detail

/// Stands for cudaLaunchKernelEx.
template <class... Parameters, class Kernel, class... Arguments>
static cudaError_t launchKernelEx(void (*wrapper)(const Launch &,
                                                  Parameters...),
                                  const cudaLaunchConfig_t *config,
                                  Kernel *kernel, Arguments &&...arguments) {
  if (!detail::reachesWrapper(config, (const void *)kernel))
    return cudaLaunchKernelEx(config, kernel,
                              static_cast<Arguments &&>(arguments)...);
  wrapper(detail::launchOf(*config), static_cast<Arguments &&>(arguments)...);
  return cudaPeekAtLastError();
}

/// Stands for cudaLaunchKernelExC.
template <class... Parameters>
static cudaError_t launchKernelExC(void (*wrapper)(const Launch &,
                                                   Parameters...),
                                   const cudaLaunchConfig_t *config,
                                   const void *kernel, void **arguments) {
  if (!detail::reachesWrapper(config, kernel))
    return cudaLaunchKernelExC(config, kernel, arguments);
  detail::unpack(wrapper, detail::launchOf(*config), arguments,
                 std::index_sequence_for<Parameters...>());
  return cudaPeekAtLastError();
}

} // namespace ksplit2

#endif

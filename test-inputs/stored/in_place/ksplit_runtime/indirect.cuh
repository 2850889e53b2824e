// Brings to a wrapper the launches whose text cannot simply call it.
#ifndef KSPLIT_RUNTIME_INDIRECT_CUH
#define KSPLIT_RUNTIME_INDIRECT_CUH

#include "launch.cuh"
#include <type_traits>
#include <utility>

/// Stands for a kernel's name where a macro puts <<<...>>> after it. nvcc then
/// pushes the configuration and calls a function, whose job it is to pop it.
#define KSPLIT_THROUGH(...)                                                    \
  (::ksplit::detail::through<decltype(::ksplit::detail::plain(&__VA_ARGS__)),  \
                             &__VA_ARGS__>(&__VA_ARGS__))

extern "C" cudaError_t CUDARTAPI __cudaPopCallConfiguration(dim3 *, dim3 *,
                                                            size_t *, void *);

namespace ksplit {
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

} // namespace ksplit

#endif

// What the mappings' launchers have in common.
#ifndef KSPLIT2_RUNTIME_LAUNCHER_CUH
#define KSPLIT2_RUNTIME_LAUNCHER_CUH

#include "loading.cuh"
#include "sequence.cuh"

namespace ksplit2 {

/// Copies no class. No reference could drop a pointer's __restrict__.
template <class T>
using Passed = std::conditional_t<std::is_scalar<T>::value, T, const T &>;

/// Launches stages for one batch of the user's launch.
struct Launcher {
  Launch whole;
  Batch batch;
  /// Null, or called with `observer` after each stage.
  void (*launched)(const void *observer, Kernel stage);
  const void *observer;

  template <class... Parameters>
  void send(void (*stage)(Parameters...), dim3 grid, dim3 block,
            size_t sharedBytes, Passed<Parameters>... arguments) const {
    detail::enqueue(stage, {grid, block, sharedBytes, whole.stream},
                    arguments...);
    if (launched)
      launched(observer, stage);
  }
};

} // namespace ksplit2

#endif

// A plan as the wrapper sees it, and whether it can serve a given launch.
#ifndef KSPLIT_RUNTIME_PLAN_CUH
#define KSPLIT_RUNTIME_PLAN_CUH

#include "device.cuh"
#include "launch.cuh"
#include <initializer_list>

namespace ksplit {

/// A kernel's address. The parameter types pick one of several overloads.
struct Kernel {
  const void *address = nullptr;

  Kernel() = default;
  template <class... Parameters>
  Kernel(void (*function)(Parameters...))
      : address(reinterpret_cast<const void *>(function)) {}
};

class Plan {
public:
  static constexpr int kMostStages = 64;

  /// Launches with fewer than `leastThreads` for each multiprocessor run the
  /// original. If `architecture` is not zero, the stages exist only in the
  /// code that was compiled for it, such as 90.
  Plan(const char *name, Kernel original, std::initializer_list<Kernel> stages,
       unsigned leastThreads, int architecture = 0)
      : name(name), original(original), leastThreads(leastThreads),
        architecture(architecture) {
    for (Kernel stage : stages)
      this->stages[stageCount++] = stage;
  }

  const char *const name;

  int size() const { return stageCount; }

  bool isEverWorthwhile() const { return leastThreads != UINT32_MAX; }

  bool isWorthwhile(const Launch &launch, const detail::Device &device) const {
    return isEverWorthwhile() &&
           double(volume(launch.grid)) * double(volume(launch.block)) >=
               double(leastThreads) * device.multiprocessors();
  }

  /// Why the stages cannot run with this configuration, or null. A bad one
  /// goes to the original, so that the user gets the original's error.
  const char *obstacle(const Launch &launch, const detail::Device &device) {
    cudaFuncAttributes wanted{};
    if (!detail::succeeded(cudaFuncGetAttributes(&wanted, original.address)))
      return "the kernel has no code for this device";
    dim3 grid = launch.grid;
    dim3 block = launch.block;
    if (volume(grid) == 0 || grid.x > INT32_MAX || grid.y > 65535 ||
        grid.z > 65535 || volume(block) == 0 || block.x > 1024 ||
        block.y > 1024 || block.z > 64 ||
        volume(block) > uint64_t(wanted.maxThreadsPerBlock) ||
        launch.sharedBytes > size_t(wanted.maxDynamicSharedSizeBytes))
      return "the configuration is invalid";
    if (architecture && wanted.ptxVersion != architecture)
      return "the split was made for another architecture";
    int mostThreads = prepare(wanted, device);
    if (volume(block) > uint64_t(mostThreads))
      return "a stage cannot launch with this block";
    return nullptr;
  }

private:
  struct Prepared {
    unsigned long long context = 0;
    int sharedBytes = 0;
    int carveout = 0;
    int mostThreads = 0;
  };

  /// Gives the stages the attributes that the user set on the kernel. Returns
  /// the largest block that they all launch with.
  int prepare(const cudaFuncAttributes &wanted, const detail::Device &device) {
    unsigned long long context = detail::contextId();
    std::lock_guard<std::mutex> lock(mutex);
    Prepared &state = prepared[device.ordinal()];
    if (context && state.context == context &&
        state.sharedBytes == wanted.maxDynamicSharedSizeBytes &&
        state.carveout == wanted.preferredShmemCarveout)
      return state.mostThreads;
    state = {context, wanted.maxDynamicSharedSizeBytes,
             wanted.preferredShmemCarveout, INT32_MAX};
    for (int index = 0; index < stageCount; ++index) {
      const void *stage = stages[index].address;
      cudaFuncAttributes has{};
      bool ready = detail::succeeded(cudaFuncGetAttributes(&has, stage)) &&
                   (has.maxDynamicSharedSizeBytes >= state.sharedBytes ||
                    detail::succeeded(cudaFuncSetAttribute(
                        stage, cudaFuncAttributeMaxDynamicSharedMemorySize,
                        state.sharedBytes))) &&
                   (has.preferredShmemCarveout == state.carveout ||
                    detail::succeeded(cudaFuncSetAttribute(
                        stage, cudaFuncAttributePreferredSharedMemoryCarveout,
                        state.carveout)));
      if (!ready || has.maxThreadsPerBlock < state.mostThreads)
        state.mostThreads = ready ? has.maxThreadsPerBlock : 0;
    }
    return state.mostThreads;
  }

  Kernel original;
  Kernel stages[kMostStages];
  int stageCount = 0;
  unsigned leastThreads;
  int architecture;
  std::mutex mutex;
  Prepared prepared[detail::Device::kMost];
};

} // namespace ksplit

#endif

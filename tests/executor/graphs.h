// Launches by a kernel's address, alone or as the nodes of a graph.
#ifndef KSPLIT_EXECUTOR_GRAPHS_H
#define KSPLIT_EXECUTOR_GRAPHS_H

#include "api.h"
#include "vectors.h"
#include <initializer_list>
#include <utility>

namespace executor {
struct Graph;

using Caller = void (*)(const void *kernel, void **arguments);
void registerKernel(const void *kernel, Caller caller,
                    std::initializer_list<size_t> parameterBytes);

template <class... Parameters, size_t... Indices>
void call(const void *kernel, [[maybe_unused]] void **arguments,
          std::index_sequence<Indices...>) {
  reinterpret_cast<void (*)(Parameters...)>(const_cast<void *>(kernel))(
      *static_cast<Parameters *>(arguments[Indices])...);
}

/// The address by which `kernel` can be launched from now on.
template <class... Parameters>
const void *addressOf(void (*kernel)(Parameters...)) {
  const auto *address = reinterpret_cast<const void *>(kernel);
  registerKernel(address,
                 [](const void *self, void **arguments) {
                   call<Parameters...>(
                       self, arguments,
                       std::index_sequence_for<Parameters...>());
                 },
                 {sizeof(Parameters)...});
  return address;
}
} // namespace executor

#define KSPLIT_KERNEL_ADDRESS ::executor::addressOf

using cudaGraph_t = executor::Graph *;
using cudaGraphExec_t = executor::Graph *;
/// Its position in the graph.
using cudaGraphNode_t = size_t;

struct cudaKernelNodeParams {
  void *func;
  dim3 gridDim;
  dim3 blockDim;
  unsigned sharedMemBytes;
  void **kernelParams;
};

struct cudaMemsetParams {
  void *dst;
  unsigned value;
  unsigned elementSize;
  size_t width;
  size_t height;
};

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block,
                             void **arguments, size_t sharedBytes,
                             cudaStream_t);

enum cudaLaunchAttributeID {
  cudaLaunchAttributeIgnore,
  cudaLaunchAttributeCooperative,
  cudaLaunchAttributeProgrammaticStreamSerialization,
  cudaLaunchAttributePriority
};

struct cudaLaunchAttribute {
  cudaLaunchAttributeID id;
  union {
    int cooperative;
    int programmaticStreamSerializationAllowed;
    int priority;
  } val;
};

struct cudaLaunchConfig_t {
  dim3 gridDim;
  dim3 blockDim;
  size_t dynamicSmemBytes;
  cudaStream_t stream;
  cudaLaunchAttribute *attrs;
  unsigned numAttrs;
};

inline cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config,
                                       const void *kernel, void **arguments) {
  return cudaLaunchKernel(kernel, config->gridDim, config->blockDim, arguments,
                          config->dynamicSmemBytes, config->stream);
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config,
                               void (*kernel)(Parameters...),
                               Arguments &&...arguments) {
  return [&](Parameters... converted) {
    void *addresses[] = {&converted..., nullptr};
    return cudaLaunchKernelExC(config, executor::addressOf(kernel), addresses);
  }(std::forward<Arguments>(arguments)...);
}

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);
cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *after, size_t count,
                                   const cudaKernelNodeParams *launch);
cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *after, size_t count,
                                   const cudaMemsetParams *fill);
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *runnable,
                                          cudaGraph_t graph, unsigned);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t runnable);
cudaError_t
cudaGraphExecKernelNodeSetParams(cudaGraphExec_t runnable, cudaGraphNode_t node,
                                 const cudaKernelNodeParams *launch);
cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t runnable,
                                             cudaGraphNode_t node,
                                             const cudaMemsetParams *fill);
cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t);

#endif

#include "graphs.h"
#include "grid.h"
#include "machine.h"
#include <functional>

using executor::failWith;
using executor::machine;

using Node = std::function<void()>;

struct executor::Graph {
  std::vector<Node> nodes;
};

namespace {

struct Registered {
  executor::Caller caller;
  std::vector<size_t> parameterBytes;
};

/// Never destroyed: a static destructor may launch a kernel.
std::map<const void *, Registered> &kernels() {
  static auto *const all = new std::map<const void *, Registered>;
  return *all;
}

/// As on a GPU, the arguments are copied byte for byte when they are given.
Node nodeOf(const cudaKernelNodeParams &launch) {
  struct alignas(256) Piece {
    unsigned char bytes[256];
  };
  if (!kernels().count(launch.func))
    executor::fault("a launch by an address that is no known kernel's");
  const Registered &kernel = kernels()[launch.func];
  std::vector<std::vector<Piece>> values;
  for (size_t bytes : kernel.parameterBytes) {
    const void *given = launch.kernelParams[values.size()];
    std::memcpy(values.emplace_back(bytes / sizeof(Piece) + 1).data(), given,
                bytes);
  }
  return [launch, caller = kernel.caller, values]() mutable {
    std::vector<void *> arguments;
    for (std::vector<Piece> &each : values)
      arguments.push_back(each.data());
    executor::launcher([&] { caller(launch.func, arguments.data()); },
                       launch.gridDim, launch.blockDim,
                       launch.sharedMemBytes)();
  };
}

Node nodeOf(const cudaMemsetParams &fill) {
  return [fill] {
    std::memset(fill.dst, int(fill.value),
                fill.elementSize * fill.width * fill.height);
  };
}

cudaError_t add(cudaGraphNode_t *node, cudaGraph_t graph,
                const cudaGraphNode_t *after, size_t count, Node work) {
  *node = graph->nodes.size();
  if (*node != 0 && (count != 1 || *after != *node - 1))
    executor::fault("a graph's node does not wait for the one before it");
  graph->nodes.push_back(std::move(work));
  return cudaSuccess;
}

} // namespace

void executor::registerKernel(const void *kernel, Caller caller,
                              std::initializer_list<size_t> parameterBytes) {
  kernels()[kernel] = {caller, parameterBytes};
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block,
                             void **arguments, size_t sharedBytes,
                             cudaStream_t) {
  ++machine().operations;
  nodeOf(cudaKernelNodeParams{const_cast<void *>(kernel), grid, block,
                              unsigned(sharedBytes), arguments})();
  return cudaPeekAtLastError();
}

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned) {
  *graph = new executor::Graph;
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *after, size_t count,
                                   const cudaKernelNodeParams *launch) {
  return add(node, graph, after, count, nodeOf(*launch));
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *after, size_t count,
                                   const cudaMemsetParams *fill) {
  return add(node, graph, after, count, nodeOf(*fill));
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *runnable,
                                          cudaGraph_t graph, unsigned) {
  if (!machine().hasGraphs)
    return failWith(cudaErrorMemoryAllocation);
  ++machine().graphsBuilt;
  ++machine().graphsAlive;
  *runnable = new executor::Graph(*graph);
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t runnable) {
  --machine().graphsAlive;
  return cudaGraphDestroy(runnable);
}

cudaError_t
cudaGraphExecKernelNodeSetParams(cudaGraphExec_t runnable, cudaGraphNode_t node,
                                 const cudaKernelNodeParams *launch) {
  runnable->nodes.at(node) = nodeOf(*launch);
  return cudaSuccess;
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t runnable,
                                             cudaGraphNode_t node,
                                             const cudaMemsetParams *fill) {
  runnable->nodes.at(node) = nodeOf(*fill);
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t) {
  ++machine().operations;
  for (const Node &node : runnable->nodes)
    node();
  return cudaSuccess;
}

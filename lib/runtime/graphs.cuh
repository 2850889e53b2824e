// Sends a sequence to its stream as a graph, which is one operation there: no
// other thread's work can come between its steps. The graph is built node by
// node, since capturing would make another thread's cudaDeviceSynchronize fail.
#ifndef KSPLIT2_RUNTIME_GRAPHS_CUH
#define KSPLIT2_RUNTIME_GRAPHS_CUH

#include "device.cuh"
#include "sequence.cuh"

namespace ksplit2 {
namespace detail {

/// A chain of nodes, kept for later launches of the same kernels.
class Graph {
public:
  Graph(unsigned long long context, unsigned long long stream)
      : context(context), stream(stream) {}
  ~Graph() { destroy(); }
  Graph(const Graph &) = delete;
  Graph &operator=(const Graph &) = delete;

  const unsigned long long context;
  /// Launches of one graph wait for each other, so each stream has its own.
  const unsigned long long stream;

  size_t size() const { return nodes.size(); }
  bool fits(const Sequence &next) const { return held.hasSameKernels(next); }

  /// Takes the steps of `next`. If this fails, nothing was enqueued.
  bool launch(Sequence &next, cudaStream_t into) {
    if (!runnable || !update(next)) {
      destroy();
      if (!build(next))
        return false;
    }
    std::swap(held, next);
    return succeeded(cudaGraphLaunch(runnable, into));
  }

private:
  /// CUDA keeps what a launch still needs.
  void destroy() {
    if (runnable)
      succeeded(cudaGraphExecDestroy(runnable));
    if (graph)
      succeeded(cudaGraphDestroy(graph));
    runnable = nullptr;
    graph = nullptr;
    nodes.shrink(0);
  }

  static cudaKernelNodeParams launchOf(Sequence &steps, const Step &step) {
    cudaKernelNodeParams launch{};
    launch.func = const_cast<void *>(step.kernel);
    launch.gridDim = step.grid;
    launch.blockDim = step.block;
    launch.sharedMemBytes = unsigned(step.bytes);
    launch.kernelParams = steps.argumentsOf(step);
    return launch;
  }

  static cudaMemsetParams fillOf(const Step &step) {
    cudaMemsetParams fill{};
    fill.dst = step.filled;
    fill.value = unsigned(step.value);
    fill.elementSize = 1;
    fill.width = step.bytes;
    fill.height = 1;
    return fill;
  }

  bool build(Sequence &next) {
    if (!succeeded(cudaGraphCreate(&graph, 0)))
      return false;
    for (size_t index = 0; index < next.size(); ++index) {
      const cudaGraphNode_t *last = nodes.empty() ? nullptr : &nodes.back();
      const cudaKernelNodeParams launch = launchOf(next, next[index]);
      const cudaMemsetParams fill = fillOf(next[index]);
      cudaGraphNode_t node{};
      if (!succeeded(
              launch.func
                  ? cudaGraphAddKernelNode(&node, graph, last, !!last, &launch)
                  : cudaGraphAddMemsetNode(&node, graph, last, !!last, &fill)))
        return false;
      nodes.add(node);
    }
    return succeeded(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
  }

  /// Launches that are enqueued already keep their arguments.
  bool update(Sequence &next) {
    for (size_t index = 0; index < next.size(); ++index) {
      if (held.hasSameStep(next, index))
        continue;
      const cudaKernelNodeParams launch = launchOf(next, next[index]);
      const cudaMemsetParams fill = fillOf(next[index]);
      if (!succeeded(launch.func ? cudaGraphExecKernelNodeSetParams(
                                       runnable, nodes[index], &launch)
                                 : cudaGraphExecMemsetNodeSetParams(
                                       runnable, nodes[index], &fill)))
        return false;
    }
    return true;
  }

  Sequence held;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  Vector<cudaGraphNode_t> nodes;
};

/// The graphs that are not in use, the latest last. A launch may block, so a
/// thread takes its graph out and holds no lock meanwhile.
class Graphs {
public:
  /// Never destroyed: no CUDA call may run in a static destructor.
  static Graphs &all() {
    static Graphs *const graphs = new Graphs;
    return *graphs;
  }

  /// If this fails, nothing was enqueued and no error is left.
  bool launch(Sequence &next, cudaStream_t stream) {
    RelaxedCapture relaxed;
    unsigned long long context = contextId();
    unsigned long long streamId = 0;
    if (!context || !isOfCurrentContext(stream) ||
        !succeeded(cudaStreamGetId(stream, &streamId)))
      return false;
    Graph *own = take(context, streamId, next);
    if (!own->launch(next, stream)) {
      delete own;
      return false;
    }
    for (Graph *evicted : putBack(own))
      delete evicted;
    return true;
  }

private:
  Graph *take(unsigned long long context, unsigned long long stream,
              const Sequence &next) {
    Lock lock(mutex);
    for (size_t index = idle.size(); index-- > 0;) {
      Graph *each = idle[index];
      if (each->context == context && each->stream == stream &&
          each->fits(next)) {
        idle.remove(index);
        return each;
      }
    }
    return new Graph(context, stream);
  }

  /// Returns the graphs that no longer have room. Those of other contexts stay,
  /// as a context that was reset has taken its graphs with it.
  Vector<Graph *> putBack(Graph *own) {
    constexpr size_t kMostGraphs = 256;
    constexpr size_t kMostNodes = 2 * Sequence::kMostSteps;
    Vector<Graph *> evicted;
    size_t graphs = 0;
    size_t nodes = 0;
    Lock lock(mutex);
    idle.add(own);
    for (size_t index = idle.size(); index-- > 0;) {
      if (idle[index]->context != own->context)
        continue;
      ++graphs;
      nodes += idle[index]->size();
      if (graphs > kMostGraphs || nodes > kMostNodes) {
        evicted.add(idle[index]);
        idle.remove(index);
      }
    }
    return evicted;
  }

  Mutex mutex;
  Vector<Graph *> idle;
};

/// Runs `enqueueAll` and sends its steps as one operation. Returns why nothing
/// was enqueued, or null.
template <class Enqueue>
const char *launchAsOne(cudaStream_t stream, const Enqueue &enqueueAll) {
  Recording recording;
  enqueueAll();
  Sequence &steps = recording.sequence;
  if (Recording::hasOverflowed())
    return "the stages would take too many launches";
  if (steps.size() == 1)
    submit(steps[0], steps.argumentsOf(steps[0]), stream);
  else if (steps.size() > 1 && !Graphs::all().launch(steps, stream))
    return "the stages cannot be sent as one graph";
  return nullptr;
}

} // namespace detail
} // namespace ksplit2

#endif

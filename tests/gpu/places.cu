// Each kernel adds to a place that no pointer argument leads to. Exits with 0
// if each has done so exactly once.
#include <cstdio>

constexpr int kThreads = 32;
constexpr size_t kBytes = kThreads * sizeof(int);

/// Launches a kernel of another module, which stores the address of a variable.
void storeFarAddress(int **slot);

__device__ int variable[kThreads];

__device__ int *staticLocal() {
  static int local[kThreads];
  return local;
}

__global__ void storeVariable(int **slot) { *slot = variable; }
__global__ void storeStatic(int **slot) { *slot = staticLocal(); }
__global__ void store(int **slot, int *address) { *slot = address; }
__global__ void clear(int **slot) { (*slot)[threadIdx.x] = 0; }
__global__ void fetch(int **slot, int *value) { *value = **slot; }
#ifdef HEAP
__global__ void storeHeap(int **slot) { *slot = (int *)malloc(kBytes); }
#endif

__device__ void add(int *counts, int **slot) {
  counts[threadIdx.x] += 1;
  // ksplit: cut
  (*slot)[threadIdx.x] += 7001;
}

__global__ void toVariable(int *counts, int **slot) { add(counts, slot); }
__global__ void toStatic(int *counts, int **slot) { add(counts, slot); }
__global__ void toGraphNode(int *counts, int **slot) { add(counts, slot); }
__global__ void toCaptured(int *counts, int **slot) { add(counts, slot); }
__global__ void toPinned(int *counts, int **slot) { add(counts, slot); }
__global__ void toOther(int *counts, int **slot) { add(counts, slot); }

__global__ void toSurface(int *counts, cudaSurfaceObject_t surface) {
  counts[threadIdx.x] += 1;
  // ksplit: cut
  int old = surf2Dread<int>(surface, threadIdx.x * 4, 1);
  surf2Dwrite(old + 7001, surface, threadIdx.x * 4, 1);
}

/// No stored pointer, so no memory that is out of sight matters to it.
__global__ void toArgument(int *counts, int *place) {
  counts[threadIdx.x] += 1;
  // ksplit: cut
  place[threadIdx.x] += 7001;
}

static int failures = 0;
static int *counts = nullptr;
static int **slot = nullptr;

/// The number is spelled so that the tests' edit of the stages misses it.
static void expectOnce(const char *place, int value) {
  cudaError_t status = cudaDeviceSynchronize();
  if (value == 7000 + 1 && status == cudaSuccess)
    return;
  std::printf("%s holds %d (%s)\n", place, value, cudaGetErrorString(status));
  ++failures;
}

static int storedValue() {
  int value = 0;
  fetch<<<1, 1>>>(slot, counts);
  cudaMemcpy(&value, counts, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

static void launch(cudaGraph_t graph) {
  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphLaunch(executable, 0);
}

static void useGraphNode() {
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  cudaMemAllocNodeParams wanted = {};
  wanted.poolProps.allocType = cudaMemAllocationTypePinned;
  wanted.poolProps.location.type = cudaMemLocationTypeDevice;
  wanted.bytesize = kBytes;
  cudaGraphNode_t node;
  cudaGraphAddMemAllocNode(&node, graph, nullptr, 0, &wanted);
  launch(graph);
  store<<<1, 1>>>(slot, static_cast<int *>(wanted.dptr));
  clear<<<1, kThreads>>>(slot);
  toGraphNode<<<1, kThreads>>>(counts, slot);
  expectOnce("the graph node's memory", storedValue());
}

/// The graph that frees it is captured before the one that allocates it runs.
static void useCapturedAllocation() {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  int *memory = nullptr;
  cudaGraph_t allocates, frees;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&memory, kBytes, stream);
  cudaStreamEndCapture(stream, &allocates);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaFreeAsync(memory, stream);
  cudaStreamEndCapture(stream, &frees);
  launch(allocates);
  store<<<1, 1>>>(slot, memory);
  clear<<<1, kThreads>>>(slot);
  toCaptured<<<1, kThreads>>>(counts, slot);
  expectOnce("the captured allocation", storedValue());
  launch(frees);
}

static void useSurface() {
  int values[2][kThreads] = {};
  cudaResourceDesc resource = {cudaResourceTypeArray};
  cudaArray_t &array = resource.res.array.array;
  cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  cudaMallocArray(&array, &format, kThreads, 2, cudaArraySurfaceLoadStore);
  cudaMemcpy2DToArray(array, 0, 0, values, kBytes, kBytes, 2,
                      cudaMemcpyHostToDevice);
  cudaSurfaceObject_t surface;
  cudaCreateSurfaceObject(&surface, &resource);
  toSurface<<<1, kThreads>>>(counts, surface);
  cudaMemcpy2DFromArray(values, kBytes, array, 0, 0, kBytes, 2,
                        cudaMemcpyDeviceToHost);
  expectOnce("the surface", values[1][5]);
  // Later checks must bear a surface that has outlived its array.
  cudaFreeArray(array);
}

int main() {
  int *plain = nullptr;
  int *pinned = nullptr;
  cudaMalloc(&counts, kBytes);
  cudaMemset(counts, 0, kBytes);
  cudaMalloc(&slot, sizeof *slot);
  cudaMalloc(&plain, kBytes);
  cudaMallocHost(&pinned, kBytes);

  useSurface();
  storeVariable<<<1, 1>>>(slot);
  toVariable<<<1, kThreads>>>(counts, slot);
  expectOnce("the variable", storedValue());
  storeStatic<<<1, 1>>>(slot);
  toStatic<<<1, kThreads>>>(counts, slot);
  expectOnce("the static local", storedValue());
  useGraphNode();
  useCapturedAllocation();
  store<<<1, 1>>>(slot, pinned);
  clear<<<1, kThreads>>>(slot);
  toPinned<<<1, kThreads>>>(counts, slot);
  expectOnce("pinned memory", storedValue());

#ifdef HEAP
  storeHeap<<<1, 1>>>(slot);
#else
  storeFarAddress(slot);
#endif
  clear<<<1, kThreads>>>(slot);
  toOther<<<1, kThreads>>>(counts, slot);
  expectOnce("the heap or the far variable", storedValue());

  store<<<1, 1>>>(slot, plain);
  clear<<<1, kThreads>>>(slot);
  toArgument<<<1, kThreads>>>(counts, plain);
  expectOnce("the argument", storedValue());
  return failures;
}

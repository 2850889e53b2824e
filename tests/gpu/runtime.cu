// Launches a kernel in the situations that a wrapper must cope with, one for
// each run. run.py splits this file and reads the wrapper's choices in the log.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#define EXPECT(condition)                                                      \
  do {                                                                         \
    if (!(condition)) {                                                        \
      std::fprintf(stderr, "line %d: not true: %s\n", __LINE__, #condition);   \
      std::_Exit(1);                                                           \
    }                                                                          \
  } while (false)
#define CHECK(call) EXPECT((call) == cudaSuccess)

constexpr unsigned kCount = 100003;

// Turns x into 3x + 1, by way of a value that must be carried.
__global__ void advance(unsigned *data) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= kCount)
    return;
  unsigned old = atomicExch(data + i, 1U);
  // ksplit: cut
  data[i] += 3 * old;
}

class Work {
public:
  explicit Work(unsigned seed = 1) : expected(kCount) {
    for (unsigned i = 0; i < kCount; ++i)
      expected[i] = seed * i;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(cudaMalloc(&data, kBytes));
    CHECK(cudaMemcpyAsync(data, expected.data(), kBytes, cudaMemcpyDefault,
                          stream));
    CHECK(cudaStreamSynchronize(stream));
  }

  void launch(unsigned threads = 128, size_t sharedBytes = 0) {
    advance<<<(kCount + 127) / 128, threads, sharedBytes, stream>>>(data);
  }

  void expectSteps(int steps) {
    std::vector<unsigned> found(kCount);
    CHECK(
        cudaMemcpyAsync(found.data(), data, kBytes, cudaMemcpyDefault, stream));
    CHECK(cudaStreamSynchronize(stream));
    unsigned factor = 1, offset = 0;
    for (int step = 0; step < steps; ++step) {
      factor *= 3;
      offset = 3 * offset + 1;
    }
    for (unsigned &value : expected)
      value = factor * value + offset;
    EXPECT(found == expected);
    CHECK(cudaGetLastError());
  }

  void beginCapture() {
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  }

  void endCaptureAndRun() {
    cudaGraph_t graph, clone;
    cudaGraphExec_t runnable;
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphClone(&clone, graph));
    CHECK(cudaGraphInstantiateWithFlags(&runnable, clone, 0));
    CHECK(cudaGraphLaunch(runnable, stream));
  }

  cudaStream_t stream;
  unsigned *data;

private:
  static constexpr size_t kBytes = kCount * sizeof(unsigned);
  std::vector<unsigned> expected;
};

static void streams() {
  Work works[] = {Work(1), Work(2), Work(3)};
  works[2].stream = nullptr;
  for (int step = 0; step < 10; ++step)
    for (Work &work : works)
      work.launch();
  for (Work &work : works)
    work.expectSteps(10);
}

static void threads() {
  std::vector<std::thread> running;
  for (unsigned seed = 1; seed <= 4; ++seed)
    running.emplace_back([seed] {
      Work work(seed);
      for (int step = 0; step < 10; ++step)
        work.launch();
      work.expectSteps(10);
    });
  for (std::thread &thread : running)
    thread.join();
}

// ksplit: skip
__global__ void advanceWhole(unsigned *data) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < kCount)
    data[i] = 3 * data[i] + 1;
}

// Between the stages, the data is not what any launch leaves.
static void sharedStream() {
  constexpr int kEach = 2000;
  Work work;
  std::thread other([&] {
    for (int step = 0; step < kEach; ++step)
      advanceWhole<<<(kCount + 127) / 128, 128, 0, work.stream>>>(work.data);
  });
  for (int step = 0; step < kEach; ++step)
    work.launch();
  other.join();
  work.expectSteps(2 * kEach);
}

// ksplit: skip
__global__ void dawdle() {
  for (int turn = 0; turn < 2000; ++turn)
    __nanosleep(1000000);
}

// Launches wait behind a running kernel, each with its own argument. None of
// them holds the host up, the first included.
static void backlog() {
  Work works[] = {Work(1), Work(2)};
  works[1].stream = works[0].stream;
  cudaFuncAttributes loaded;
  CHECK(cudaFuncGetAttributes(&loaded, advance));
  cudaEvent_t ended;
  CHECK(cudaEventCreate(&ended));
  dawdle<<<1, 1, 0, works[0].stream>>>();
  CHECK(cudaEventRecord(ended, works[0].stream));
  for (int step = 0; step < 20; ++step)
    works[step % 2].launch();
  EXPECT(cudaEventQuery(ended) == cudaErrorNotReady);
  cudaGetLastError();
  for (Work &work : works)
    work.expectSteps(10);
}

// Another thread waits for the device all the while.
static void synchronizedElsewhere() {
  Work work;
  std::thread other([] {
    for (int turn = 0; turn < 2000; ++turn)
      CHECK(cudaDeviceSynchronize());
  });
  for (int step = 0; step < 200; ++step)
    work.launch();
  other.join();
  work.expectSteps(200);
}

static void capture() {
  Work work;
  work.beginCapture();
  work.launch();
  work.endCaptureAndRun();
  work.launch();
  work.expectSteps(2);
}

// The other thread's launch is the first to need the pool.
static void captureElsewhere() {
  Work captured(1), other(2);
  captured.beginCapture();
  captured.launch();
  std::thread([&] {
    other.launch();
    CHECK(cudaGetLastError());
  }).join();
  captured.endCaptureAndRun();
  captured.expectSteps(1);
  other.expectSteps(1);
}

static void pendingError() {
  Work work;
  EXPECT(cudaSetDevice(-1) == cudaErrorInvalidDevice);
  work.launch();
  EXPECT(cudaGetLastError() == cudaErrorInvalidDevice);
  work.launch();
  work.expectSteps(2);
}

// ksplit: skip
__global__ void unsplit() {}

static void badConfiguration() {
  Work work;
  unsplit<<<1, 2048>>>();
  cudaError_t expected = cudaGetLastError();
  EXPECT(expected != cudaSuccess);
  work.launch(2048);
  EXPECT(cudaGetLastError() == expected);
  work.launch();
  work.expectSteps(1);
}

// A reset also forgets the attribute, on the kernel and on its stages.
static void reset() {
  constexpr int kSharedBytes = 60000;
  for (int round = 0; round < 2; ++round) {
    Work work;
    CHECK(cudaFuncSetAttribute(
        advance, cudaFuncAttributeMaxDynamicSharedMemorySize, kSharedBytes));
    work.launch(128, kSharedBytes);
    work.expectSteps(1);
    CHECK(cudaDeviceReset());
  }
}

static void perThreadStreams() {
  std::vector<std::thread> running;
  for (unsigned seed = 1; seed <= 2; ++seed)
    running.emplace_back([seed] {
      Work work(seed);
      work.stream = cudaStreamPerThread;
      for (int step = 0; step < 10; ++step)
        work.launch();
      work.expectSteps(10);
    });
  for (std::thread &thread : running)
    thread.join();
}

static void emptyGrid() {
  unsplit<<<0, 128>>>();
  cudaError_t expected = cudaGetLastError();
  advance<<<0, 128>>>(nullptr);
  EXPECT(cudaGetLastError() == expected);
}

static void fullMemory() {
  Work work;
  cudaFuncAttributes loaded;
  CHECK(cudaFuncGetAttributes(&loaded, advance));
  std::vector<void *> taken;
  for (size_t bytes = size_t(1) << 38; bytes >= 1 << 16; bytes /= 2)
    for (void *piece; cudaMalloc(&piece, bytes) == cudaSuccess;)
      taken.push_back(piece);
  cudaGetLastError();
  work.launch();
  CHECK(cudaStreamSynchronize(work.stream));
  for (void *piece : taken)
    CHECK(cudaFree(piece));
  work.launch();
  work.expectSteps(2);
}

static size_t residentBytes() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * 4096;
}

static void manyLaunches() {
  constexpr int kWarm = 5000, kAll = 105000;
  Work work;
  size_t host = 0, freeBefore = 0, freeAfter = 0, total = 0;
  for (int step = 0; step < kAll; ++step) {
    if (step == kWarm) {
      host = residentBytes();
      CHECK(cudaMemGetInfo(&freeBefore, &total));
    }
    work.launch();
  }
  CHECK(cudaMemGetInfo(&freeAfter, &total));
  EXPECT(residentBytes() <= host + (1 << 20));
  EXPECT(freeAfter >= freeBefore);
  work.expectSteps(kAll);
}

int main(int argc, char **argv) {
  const std::pair<std::string, void (*)()> situations[] = {
      {"streams", streams},
      {"threads", threads},
      {"shared-stream", sharedStream},
      {"backlog", backlog},
      {"synchronized-elsewhere", synchronizedElsewhere},
      {"capture", capture},
      {"capture-elsewhere", captureElsewhere},
      {"pending-error", pendingError},
      {"bad-configuration", badConfiguration},
      {"reset", reset},
      {"per-thread-streams", perThreadStreams},
      {"empty-grid", emptyGrid},
      {"full-memory", fullMemory},
      {"many-launches", manyLaunches}};
  for (const auto &[name, run] : situations)
    if (argc == 2 && name == argv[1]) {
      run();
      return 0;
    }
  std::fprintf(stderr, "usage: %s SITUATION\n", argv[0]);
  return 2;
}

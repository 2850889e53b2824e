// The state behind the stand-in runtime, which tests arrange and inspect.
#ifndef KSPLIT_EXECUTOR_MACHINE_H
#define KSPLIT_EXECUTOR_MACHINE_H

#include "api.h"
#include <cstdint>
#include <map>
#include <set>
#include <vector>

namespace executor {

struct Scratch {
  size_t bytes;
  int device;
};

/// For one host thread at a time.
struct Machine {
  int devices = 2;
  int multiprocessors = 4;
  bool outOfMemory = false;
  size_t freeBytes = size_t{1} << 36;
  size_t stackBytes = 1024;
  bool hasGraphs = true;
  /// As if no stream had finished its work.
  bool isBusy = false;
  bool hasDriverEntryPoints = true;
  /// As if another thread were capturing in the global mode.
  bool capturingElsewhere = false;
  std::map<const void *, cudaFuncAttributes> attributes;
  std::set<const void *> kernelsWithoutCode;

  int device = 0;
  cudaError_t pendingError = cudaSuccess;
  cudaStreamCaptureMode captureMode = cudaStreamCaptureModeGlobal;
  bool captureInvalidated = false;
  int synchronizations = 0;
  /// The kernels that cudaFuncGetAttributes has loaded.
  std::set<const void *> loaded;
  /// Calls of cudaLaunchKernel and cudaGraphLaunch.
  int operations = 0;
  int graphsBuilt = 0;
  int graphsAlive = 0;
  /// The stream of each cudaEventRecord.
  std::vector<cudaStream_t> recordedOn;
  std::vector<Scratch> scratch;
};

Machine &machine();

/// Makes `error` the pending one, and returns it.
cudaError_t failWith(cudaError_t error);

/// Ends the program, for what a GPU would answer with a fault or a hang.
[[noreturn]] void fault(const char *what);

/// Stands in for cuMemAlloc.
int allocateScratch(void **memory, size_t bytes);

/// The start and the size of the allocation that holds `address`, or zeros.
std::pair<uint64_t, uint64_t> allocationAt(uint64_t address);

} // namespace executor

#endif

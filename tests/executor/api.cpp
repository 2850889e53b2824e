// Errors, devices, streams and kernel attributes.
#include "machine.h"
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <utility>

namespace executor {

Stream legacyStream;
Stream perThreadStream;

Machine &machine() {
  static Machine state;
  return state;
}

cudaError_t failWith(cudaError_t error) {
  return machine().pendingError = error;
}

void fault(const char *what) {
  std::fprintf(stderr, "executor: %s\n", what);
  std::abort();
}

} // namespace executor

using executor::failWith;
using executor::machine;

static unsigned long long contextId = 1;

static int getContextId(void *, unsigned long long *id) {
  *id = contextId * machine().devices + machine().device;
  return 0;
}

static int queryEvent(cudaEvent_t) { return machine().isBusy; }

static int getContext(void **context) {
  *context = &machine();
  return 0;
}

static int getContextOf(cudaStream_t stream, void **context) {
  *context = stream->isForeign ? nullptr : &machine();
  return 0;
}

static int getMemory(size_t *unused, size_t *all) {
  *unused = *all = machine().freeBytes;
  for (const executor::Scratch &each : machine().scratch)
    *unused -= each.bytes;
  return 0;
}

static int getRange(void *answer, int attribute, uint64_t address) {
  constexpr int kRangeStart = 11;
  auto [start, size] = executor::allocationAt(address);
  *static_cast<uint64_t *>(answer) = attribute == kRangeStart ? start : size;
  return start ? 0 : 1;
}

// Each kernel is a module by itself, and its address is all of its handles.
static int getSame(void **inner, void *outer) {
  *inner = outer;
  return 0;
}

static int getOne(unsigned *count, void *) {
  *count = 1;
  return 0;
}

static int listFunctions(void **functions, unsigned, void *module) {
  return getSame(functions, module);
}

static int getName(const char **name, void *) {
  *name = "kernel";
  return 0;
}

static int getLoadingState(int *state, void *function) {
  *state = int(machine().loaded.count(function));
  return 0;
}

cudaError_t cudaGetKernel(cudaKernel_t *handle, const void *kernel) {
  *handle = const_cast<void *>(kernel);
  return cudaSuccess;
}

cudaError_t cudaGetLastError() {
  return std::exchange(machine().pendingError, cudaSuccess);
}

cudaError_t cudaPeekAtLastError() { return machine().pendingError; }

const char *cudaGetErrorString(cudaError_t error) {
  return error == cudaSuccess ? "no error" : "the executor refused a call";
}

cudaError_t cudaGetDevice(int *device) {
  *device = machine().device;
  return machine().devices ? cudaSuccess : failWith(cudaErrorNoDevice);
}

cudaError_t cudaSetDevice(int device) {
  if (device < 0 || device >= machine().devices)
    return failWith(cudaErrorInvalidValue);
  machine().device = device;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr, int) {
  *value = machine().multiprocessors;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit) {
  *value = machine().stackBytes;
  return cudaSuccess;
}

cudaError_t cudaDeviceReset() {
  ++contextId;
  machine().attributes.clear();
  machine().loaded.clear();
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  ++machine().synchronizations;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t) {
  return cudaDeviceSynchronize();
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *found,
                                  const void *kernel) {
  if (machine().kernelsWithoutCode.count(kernel))
    return failWith(cudaErrorInvalidDeviceFunction);
  machine().loaded.insert(kernel);
  *found = machine().attributes[kernel];
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute which,
                                 int value) {
  cudaFuncAttributes &attributes = machine().attributes[kernel];
  if (which == cudaFuncAttributeMaxDynamicSharedMemorySize)
    attributes.maxDynamicSharedSizeBytes = value;
  else
    attributes.preferredShmemCarveout = value;
  return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function,
                                             unsigned, int, void *) {
  *function = nullptr;
  if (!machine().hasDriverEntryPoints)
    return failWith(cudaErrorInvalidValue);
  auto offer = [&](std::string_view wanted, auto *standIn) {
    if (name == wanted)
      *function = reinterpret_cast<void *>(standIn);
  };
  offer("cuCtxGetId", getContextId);
  offer("cuCtxGetCurrent", getContext);
  offer("cuStreamGetCtx", getContextOf);
  offer("cuMemGetInfo", getMemory);
  offer("cuEventQuery", queryEvent);
  offer("cuMemAlloc", executor::allocateScratch);
  offer("cuPointerGetAttribute", getRange);
  offer("cuKernelGetLibrary", getSame);
  offer("cuLibraryGetModule", getSame);
  offer("cuModuleGetFunctionCount", getOne);
  offer("cuModuleEnumerateFunctions", listFunctions);
  offer("cuKernelGetName", getName);
  offer("cuFuncGetName", getName);
  offer("cuFuncIsLoaded", getLoadingState);
  return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
  *stream = new executor::Stream;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id) {
  *id = reinterpret_cast<uintptr_t>(stream);
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t stream) {
  machine().recordedOn.push_back(stream);
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream,
                                  cudaStreamCaptureStatus *status) {
  *status = stream && stream->capturing ? cudaStreamCaptureStatusActive
                                        : cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode) {
  std::swap(*mode, machine().captureMode);
  return cudaSuccess;
}

// The part of the CUDA runtime that lib/runtime and the test inputs call.
// Every call completes before it returns.
#ifndef KSPLIT_EXECUTOR_API_H
#define KSPLIT_EXECUTOR_API_H

#include <cstddef>
#include <cstring>

enum cudaError_t {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorMemoryAllocation,
  cudaErrorInvalidConfiguration,
  cudaErrorNotReady = 600,
  cudaErrorNoDevice,
  cudaErrorInvalidDeviceFunction,
  cudaErrorStreamCaptureUnsupported
};
enum cudaMemcpyKind {
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
};
enum cudaStreamCaptureStatus {
  cudaStreamCaptureStatusNone,
  cudaStreamCaptureStatusActive
};
enum cudaStreamCaptureMode {
  cudaStreamCaptureModeGlobal,
  cudaStreamCaptureModeRelaxed
};
enum cudaFuncAttribute {
  cudaFuncAttributeMaxDynamicSharedMemorySize,
  cudaFuncAttributePreferredSharedMemoryCarveout
};
enum cudaFuncCache { cudaFuncCachePreferNone };
enum cudaLimit { cudaLimitStackSize };
enum cudaDeviceAttr { cudaDevAttrMultiProcessorCount };

enum { cudaEnableDefault };
enum { cudaEventDisableTiming = 2 };

struct cudaFuncAttributes {
  int maxThreadsPerBlock = 1024;
  int maxDynamicSharedSizeBytes = 49152;
  int preferredShmemCarveout = -1;
  int ptxVersion = 90;
  int binaryVersion = 90;
  size_t localSizeBytes = 0;
};

namespace executor {
struct Stream {
  bool capturing = false;
  /// Of another context.
  bool isForeign = false;
};

extern Stream legacyStream;
extern Stream perThreadStream;
} // namespace executor

using cudaStream_t = executor::Stream *;

using cudaEvent_t = void *;
inline constexpr cudaStream_t cudaStreamLegacy = &executor::legacyStream;
inline constexpr cudaStream_t cudaStreamPerThread = &executor::perThreadStream;

#define CUDARTAPI

cudaError_t cudaGetLastError();
cudaError_t cudaPeekAtLastError();
const char *cudaGetErrorString(cudaError_t error);

cudaError_t cudaGetDevice(int *device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr, int device);
cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit);
cudaError_t cudaDeviceReset();
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *found,
                                  const void *kernel);
template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *found, Kernel *kernel) {
  return cudaFuncGetAttributes(found, reinterpret_cast<const void *>(kernel));
}
cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute which,
                                 int value);
inline cudaError_t cudaFuncSetCacheConfig(const void *, cudaFuncCache) {
  return cudaSuccess;
}
using cudaKernel_t = void *;
cudaError_t cudaGetKernel(cudaKernel_t *handle, const void *kernel);
cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function,
                                             unsigned, int, void *);

cudaError_t cudaStreamCreate(cudaStream_t *stream);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamIsCapturing(cudaStream_t stream,
                                  cudaStreamCaptureStatus *status);
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode);

cudaError_t cudaMalloc(void **memory, size_t bytes);
cudaError_t cudaFree(void *memory);
cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = nullptr);

template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Kernel,
                                                          int, size_t) {
  *blocks = 1;
  return cudaSuccess;
}
inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t *, unsigned) {
  return cudaSuccess;
}
inline cudaError_t cudaEventDestroy(cudaEvent_t) { return cudaSuccess; }

template <class T> cudaError_t cudaMalloc(T **memory, size_t bytes) {
  return cudaMalloc(reinterpret_cast<void **>(memory), bytes);
}

template <class T>
cudaError_t cudaFuncSetAttribute(T *kernel, cudaFuncAttribute which,
                                 int value) {
  return cudaFuncSetAttribute(reinterpret_cast<const void *>(kernel), which,
                              value);
}

inline cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes,
                              cudaMemcpyKind) {
  std::memmove(to, from, bytes);
  return cudaSuccess;
}

inline cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes,
                                   cudaMemcpyKind kind, cudaStream_t) {
  return cudaMemcpy(to, from, bytes, kind);
}

template <class T>
cudaError_t cudaMemcpyToSymbol(T &symbol, const void *from, size_t bytes) {
  return cudaMemcpy(&symbol, from, bytes, cudaMemcpyDefault);
}

template <class T>
cudaError_t cudaMemcpyFromSymbol(void *to, const T &symbol, size_t bytes) {
  return cudaMemcpy(to, &symbol, bytes, cudaMemcpyDefault);
}

inline cudaError_t cudaMemset(void *memory, int value, size_t bytes) {
  std::memset(memory, value, bytes);
  return cudaSuccess;
}

inline cudaError_t cudaMemsetAsync(void *memory, int value, size_t bytes,
                                   cudaStream_t = nullptr) {
  return cudaMemset(memory, value, bytes);
}

/// No memory is ever taken, so that a program prints the same in every run.
inline cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
  *free = *total = 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize();
cudaError_t cudaStreamSynchronize(cudaStream_t);

// No time passes, so that a program's output is the same in every run.
inline cudaError_t cudaEventCreate(cudaEvent_t *event) {
  *event = static_cast<void *>(event);
  return cudaSuccess;
}

inline cudaError_t cudaEventSynchronize(cudaEvent_t) {
  return cudaDeviceSynchronize();
}
inline cudaError_t cudaEventElapsedTime(float *time, cudaEvent_t, cudaEvent_t) {
  *time = 0;
  return cudaSuccess;
}

#endif

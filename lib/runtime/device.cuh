// What the runtime knows of the current device.
// Everything here may run only while the thread has no error pending: a call
// that fails is forgotten again, and the user's error would go with it.
#ifndef KSPLIT2_RUNTIME_DEVICE_CUH
#define KSPLIT2_RUNTIME_DEVICE_CUH

#include "basics.h"
#include <cuda_runtime.h>

namespace ksplit2 {
namespace detail {

struct Settings {
  bool log;
  bool disabled;
  uint64_t scratchBytes;
};

inline const Settings &settings() {
  static const Settings read = [] {
    auto number = [](const char *name, double otherwise) {
      const char *text = getenv(name);
      char *end = nullptr;
      double value = text ? strtod(text, &end) : 0;
      return text && end != text && value >= 0 ? value : otherwise;
    };
    constexpr double kLargestMiB = 16384;
    double mebibytes = number("KSPLIT_SCRATCH_MB", 256);
    return Settings{
        number("KSPLIT_LOG", 0) != 0, number("KSPLIT_DISABLE", 0) != 0,
        uint64_t((mebibytes < kLargestMiB ? mebibytes : kLargestMiB) *
                 1048576)};
  }();
  return read;
}

inline bool succeeded(cudaError_t status) {
  if (status != cudaSuccess)
    (void)cudaGetLastError();
  return status == cudaSuccess;
}

/// Through the runtime, as the user's link line may lack -lcuda.
template <class Function>
Function *driverFunction(const char *name, unsigned version = 12000) {
  void *function = nullptr;
#if CUDART_VERSION >= 12050
  succeeded(cudaGetDriverEntryPointByVersion(name, &function, version,
                                             cudaEnableDefault, nullptr));
#else
  (void)version;
  succeeded(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault));
#endif
  return reinterpret_cast<Function *>(function);
}

/// Never the same for two contexts, so it changes with cudaDeviceReset. Zero
/// if the thread has no context.
inline unsigned long long contextId() {
  static const auto getId =
      driverFunction<int(void *, unsigned long long *)>("cuCtxGetId");
  // compute-sanitizer would report a call without one as an error.
  static const auto current = driverFunction<int(void **)>("cuCtxGetCurrent");
  void *context = nullptr;
  if (!current || current(&context) != 0 || !context)
    return 0;
  unsigned long long id = 0;
  return getId && getId(context, &id) == 0 ? id + 1 : 0;
}

/// As the thread's first launch would. Returns the contextId.
inline unsigned long long enterContext() {
  int ordinal = 0;
  return succeeded(cudaGetDevice(&ordinal)) && succeeded(cudaSetDevice(ordinal))
             ? contextId()
             : 0;
}

/// Through the driver, as the runtime would take "not yet" for an error.
inline bool isDone(cudaEvent_t event) {
  static const auto query = driverFunction<int(cudaEvent_t)>("cuEventQuery");
  return query && query(event) == 0;
}

/// True also if the stream cannot be used, as the original then fails.
inline bool isCaptured(cudaStream_t stream) {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  return !succeeded(cudaStreamIsCapturing(stream, &capture)) ||
         capture != cudaStreamCaptureStatusNone;
}

/// False for a stream of another device, in which a launch fails.
inline bool isOfCurrentContext(cudaStream_t stream) {
  static const auto ofStream =
      driverFunction<int(cudaStream_t, void **)>("cuStreamGetCtx");
  static const auto current = driverFunction<int(void **)>("cuCtxGetCurrent");
  void *contexts[2] = {};
  return ofStream && current && ofStream(stream, &contexts[0]) == 0 &&
         current(&contexts[1]) == 0 && contexts[0] == contexts[1];
}

/// Lets this thread allocate while any thread is capturing a graph.
class RelaxedCapture {
public:
  RelaxedCapture() { succeeded(cudaThreadExchangeStreamCaptureMode(&mode)); }
  ~RelaxedCapture() {
    // Not succeeded(): by now a stage's launch may have left an error.
    (void)cudaThreadExchangeStreamCaptureMode(&mode);
  }
  RelaxedCapture(const RelaxedCapture &) = delete;
  RelaxedCapture &operator=(const RelaxedCapture &) = delete;

private:
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
};

/// Never destroyed: no CUDA call may run in a static destructor.
class Device {
public:
  static constexpr int kMost = 64;

  /// Null if there is no usable device.
  static Device *current() {
    static Device *const devices = new Device[kMost];
    int ordinal = 0;
    if (!succeeded(cudaGetDevice(&ordinal)) || ordinal >= kMost)
      return nullptr;
    Device &device = devices[ordinal];
    if (device.processors.load() == 0) {
      int count = 0;
      if (!succeeded(cudaDeviceGetAttribute(
              &count, cudaDevAttrMultiProcessorCount, ordinal)))
        return nullptr;
      device.number.store(ordinal);
      if (fewestMultiprocessors() == 0 || count < fewestMultiprocessors())
        fewest().store(count);
      device.processors.store(count);
    }
    return &device;
  }

  /// Of the devices that were current so far; zero at first.
  static int fewestMultiprocessors() { return fewest().load(); }

  int ordinal() const { return number.load(); }
  int multiprocessors() const { return processors.load(); }

private:
  static AtomicInt &fewest() {
    static AtomicInt count;
    return count;
  }

  AtomicInt processors;
  AtomicInt number;
};

} // namespace detail
} // namespace ksplit2

#endif

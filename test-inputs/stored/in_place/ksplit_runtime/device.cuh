// What the runtime knows of the current device.
// Everything here may run only while the thread has no error pending: a call
// that fails is forgotten again, and the user's error would go with it.
#ifndef KSPLIT_RUNTIME_DEVICE_CUH
#define KSPLIT_RUNTIME_DEVICE_CUH

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cuda_runtime.h>
#include <mutex>

namespace ksplit {
namespace detail {

struct Settings {
  bool log;
  bool disabled;
  uint64_t scratchBytes;
};

inline const Settings &settings() {
  static const Settings read = [] {
    auto number = [](const char *name, double otherwise) {
      const char *text = std::getenv(name);
      char *end = nullptr;
      double value = text ? std::strtod(text, &end) : 0;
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
template <class Function> Function *driverFunction(const char *name) {
  void *function = nullptr;
#if CUDART_VERSION >= 12050
  succeeded(cudaGetDriverEntryPointByVersion(name, &function, 12000,
                                             cudaEnableDefault, nullptr));
#else
  succeeded(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault));
#endif
  return reinterpret_cast<Function *>(function);
}

/// Never the same for two contexts, so it changes with cudaDeviceReset. Zero
/// if the thread has no context.
inline unsigned long long contextId() {
  static const auto getId =
      driverFunction<int(void *, unsigned long long *)>("cuCtxGetId");
  unsigned long long id = 0;
  return getId && getId(nullptr, &id) == 0 ? id + 1 : 0;
}

/// Through the driver, as the runtime would take "not yet" for an error.
inline bool isDone(cudaEvent_t event) {
  static const auto query = driverFunction<int(cudaEvent_t)>("cuEventQuery");
  return query && query(event) == 0;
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
    if (device.processors.load(std::memory_order_acquire) == 0) {
      int count = 0;
      if (!succeeded(cudaDeviceGetAttribute(
              &count, cudaDevAttrMultiProcessorCount, ordinal)))
        return nullptr;
      device.number = ordinal;
      if (fewestMultiprocessors() == 0 || count < fewestMultiprocessors())
        fewestMultiprocessors() = count;
      device.processors.store(count, std::memory_order_release);
    }
    return &device;
  }

  /// Of the devices that were current so far; zero at first.
  static std::atomic<int> &fewestMultiprocessors() {
    static std::atomic<int> fewest{0};
    return fewest;
  }

  int ordinal() const { return number; }
  int multiprocessors() const { return processors; }

private:
  std::atomic<int> processors{0};
  std::atomic<int> number{0};
};

} // namespace detail
} // namespace ksplit

#endif

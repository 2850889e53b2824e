// Errors of the driver API, as exceptions that end one check.
#ifndef KSPLIT_MEASURE_CHECKER_DRIVER_H
#define KSPLIT_MEASURE_CHECKER_DRIVER_H

#include <cuda.h>
#include <stdexcept>
#include <string>

namespace ksplit::checker {

inline const char *describe(CUresult Status) {
  const char *Text = nullptr;
  return cuGetErrorString(Status, &Text) == CUDA_SUCCESS ? Text
                                                         : "unknown error";
}

inline void require(CUresult Status, const std::string &What) {
  if (Status != CUDA_SUCCESS)
    throw std::runtime_error(What + ": " + describe(Status));
}

/// Makes a context current for as long as it lives.
class InContext {
public:
  explicit InContext(CUcontext Context) {
    require(cuCtxPushCurrent(Context), "a context cannot be used");
  }
  ~InContext() {
    CUcontext Popped = nullptr;
    cuCtxPopCurrent(&Popped);
  }
  InContext(const InContext &) = delete;
  InContext &operator=(const InContext &) = delete;
};

} // namespace ksplit::checker

#endif

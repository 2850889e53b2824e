// Errors of the driver API, as exceptions that end one check.
#ifndef KSPLIT_MEASURE_CHECKER_DRIVER_H
#define KSPLIT_MEASURE_CHECKER_DRIVER_H

#include <cuda.h>
#include <stdexcept>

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

} // namespace ksplit::checker

#endif

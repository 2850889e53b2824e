#pragma once

namespace field {
struct Range {
  int count;
};
__global__ void scale(float *data, Range range);
__global__ void scale(double *data, Range range);
} // namespace field

extern "C" __global__ void plain(float *data);
template <class T> __global__ void fill(T *data);

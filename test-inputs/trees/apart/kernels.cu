#include "kernels.cuh"

namespace field {
__global__ void scale(float *data, Range range) {
  float height = sinf(data[threadIdx.x]);
  // ksplit: cut
  data[threadIdx.x] = expf(height) * range.count;
}

__global__ void scale(double *data, Range range) {
  double height = sin(data[threadIdx.x]);
  // ksplit: cut
  data[threadIdx.x] = exp(height) * range.count;
}
} // namespace field

extern "C" __global__ void plain(float *data) {
  float height = cosf(data[threadIdx.x]);
  // ksplit: cut
  data[threadIdx.x] = expf(height);
}

template <class T> __global__ void fill(T *data) {
  T height = cosf(threadIdx.x);
  // ksplit: cut
  data[threadIdx.x] = expf(height);
}
template __global__ void fill<float>(float *);

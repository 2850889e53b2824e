#include "scale.cuh"

__global__ void scale(float *data, int n, float factor) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  float x = sinf(data[i]);
  // ksplit: cut
  data[i] = factor * expf(x);
}

void square(float *data) { raise<2><<<1, 32>>>(data); }

#pragma once

__global__ void scale(float *data, int n, float factor = 2);

template <int Power> __global__ void raise(float *data) {
  float x = sinf(data[threadIdx.x]);
  // ksplit: cut
  data[threadIdx.x] = powf(x, Power);
}

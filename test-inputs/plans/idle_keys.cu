// Kernels for idle_keys.yaml.
#include "idle_keys.cuh"

__global__ void kept(int *out) { out[threadIdx.x] = 1; }

// ksplit: skip
__global__ void skipped(int *out) { out[threadIdx.x] = 2; }

__global__ void counted(int *out) {
  for (int step = 0; step < 4; ++step) {
    out[threadIdx.x + 64] += step;
    out[threadIdx.x] += 1;
  }
}

template <int N> __global__ void own(int *out) { out[threadIdx.x] = N; }
template __global__ void own<1>(int *);

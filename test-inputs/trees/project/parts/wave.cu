#include "wave.cuh"

__global__ void wave(const double *in, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double height = sin(in[i]);
  // ksplit: cut
  out[i] = exp(height);
}

// A __shared__ struct of 4 KiB lives in shared memory, and takes no registers.
#include <cuda_runtime.h>

// Keeps an N by N matrix in registers.
template <int N> __device__ double relax(double seed) {
  double m[N][N];
#pragma unroll
  for (int r = 0; r < N; ++r)
#pragma unroll
    for (int c = 0; c < N; ++c)
      m[r][c] = seed / (1 + r + 2 * c);
#pragma unroll 1
  for (int sweep = 0; sweep < 4; ++sweep)
#pragma unroll
    for (int r = 0; r < N; ++r)
#pragma unroll
      for (int c = 0; c < N; ++c)
        m[r][c] = 0.5 * m[r][c] + 0.25 * m[c][(r + 1) % N] * m[(r + 3) % N][c];
  double sum = 0;
#pragma unroll
  for (int r = 0; r < N; ++r)
#pragma unroll
    for (int c = 0; c < N; ++c)
      sum += m[r][c];
  return sum;
}

struct Tables {
  float gain[512];
  float offset[512];
};

__global__ void calibrate(const Tables *source, double *out, int n) {
  __shared__ Tables tables;
  if (threadIdx.x == 0)
    tables = *source;
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double level = relax<7>(tables.gain[i % 512] + 0.5);
  out[i] = level + tables.offset[(i / 7) % 512];
}

int main() {
  const int n = 1 << 21;
  Tables *source;
  double *out;
  cudaMalloc(&source, sizeof(Tables));
  cudaMemset(source, 0, sizeof(Tables));
  cudaMalloc(&out, n * sizeof(double));
  calibrate<<<n / 128, 128>>>(source, out, n);
  return cudaDeviceSynchronize() != cudaSuccess;
}

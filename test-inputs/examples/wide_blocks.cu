// Both kernels need about 240 registers, and a block of 1,024 threads may have
// 64 each: as written, they fail with "too many resources requested for launch".
// With -DBOUNDED they get the usual cure, and spill.
#include <cstdio>
#include <cstdlib>

#ifdef BOUNDED
#define BOUNDS __launch_bounds__(1024)
#else
#define BOUNDS
#endif

constexpr int kBlock = 1024;
constexpr int kTerms = 116;

__device__ double relax(double seed) {
  double terms[kTerms];
#pragma unroll
  for (int k = 0; k < kTerms; ++k)
    terms[k] = seed + 0.01 * k;
#pragma unroll 1
  for (int sweep = 0; sweep < 6; ++sweep)
#pragma unroll
    for (int k = 0; k < kTerms; ++k)
      terms[k] = 0.5 * terms[k] + 0.25 * terms[(k + 1) % kTerms];
  double sum = 0;
#pragma unroll
  for (int k = 0; k < kTerms; ++k)
    sum += terms[k];
  return sum;
}

__global__ void BOUNDS alone(double *data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    data[i] = relax(data[i] + 1e-3 * threadIdx.x);
}

// The block must stay whole for the sum, but not for relax.
__global__ void BOUNDS together(const double *data, double *sums, int n) {
  __shared__ double parts[kBlock];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double value = relax(data[min(i, n - 1)]);
  parts[threadIdx.x] = value;
  for (int width = kBlock / 2; width > 0; width /= 2) {
    __syncthreads();
    if (threadIdx.x < width)
      parts[threadIdx.x] += parts[threadIdx.x + width];
  }
  if (threadIdx.x == 0)
    sums[blockIdx.x] = parts[0];
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 3000;
  int blocks = (n + kBlock - 1) / kBlock;
  double *data = nullptr, *sums = nullptr;
  cudaMalloc(&data, n * sizeof *data);
  cudaMalloc(&sums, blocks * sizeof *sums);
  cudaMemset(data, 0, n * sizeof *data);
  alone<<<blocks, kBlock>>>(data, n);
  together<<<blocks, kBlock>>>(data, sums, n);
  if (cudaError_t status = cudaGetLastError()) {
    printf("%s\n", cudaGetErrorString(status));
    return 1;
  }
  double sum = 0;
  cudaMemcpy(&sum, sums, sizeof sum, cudaMemcpyDeviceToHost);
  printf("%.12g\n", sum);
}

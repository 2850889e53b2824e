// Heavy arms that each thread's own data selects, in a 3-D launch whose blocks
// are no whole number of warps.
#include <cstdio>

template <int N> __device__ double heavy(double seed) {
  double terms[N];
#pragma unroll
  for (int k = 0; k < N; ++k)
    terms[k] = seed + k;
#pragma unroll 1
  for (int round = 0; round < 9; ++round)
#pragma unroll
    for (int k = 0; k < N; ++k)
      terms[k] += 0.001 * terms[(k + 7) % N];
  double sum = 0;
#pragma unroll
  for (int k = 0; k < N; ++k)
    sum += terms[k];
  return 0.001 * sum;
}

#define FLAT(index, size) (index.x + size.x * (index.y + size.y * index.z))
#define CELL (FLAT(blockIdx, gridDim) * blockDim.x * blockDim.y * blockDim.z + FLAT(threadIdx, blockDim))

__global__ void shade(int *kind, double *data, int n) {
  int i = CELL;
  if (i >= n)
    return;
  double x = data[i];
  data[i] = 0;
  switch (kind[i]++ % 7) {
  case 0:
    x = heavy<40>(x);
    if (threadIdx.y == 1)
      break;
  case 1:
  case 2:
    x += heavy<100>(x + blockIdx.z);
    break;
  default:
    data[CELL] = heavy<60>(x);
    return;
  case 5:
    x = -x;
  }
  data[i] += x + threadIdx.x + kind[i];
}

__device__ int cell() { return CELL; }

__global__ void chained(const int *kind, double *data, int n) {
  int i = cell();
  if (i < n) {
    int own = kind[i] % 3;
    if (own == 0)
      data[i] = heavy<100>(data[i]);
    else if (own == 1)
      data[i] = heavy<50>(i);
    else
      data[i] = 2;
  }
}

int main() {
  constexpr int n = 1250;
  static double reals[n];
  static int integers[n];
  for (int i = 0; i < n; ++i) {
    reals[i] = 1.0 / (i + 2);
    integers[i] = i * i / 5 + i;
  }
  double *data = nullptr;
  int *kind = nullptr;
  cudaMalloc(&data, sizeof reals);
  cudaMalloc(&kind, sizeof integers);
  cudaMemcpy(data, reals, sizeof reals, cudaMemcpyHostToDevice);
  cudaMemcpy(kind, integers, sizeof integers, cudaMemcpyHostToDevice);
  dim3 grid(3, 5, 2), block(7, 3, 2);
  shade<<<grid, block>>>(kind, data, n);
  chained<<<grid, block>>>(kind, data, n);
  return cudaDeviceSynchronize() != cudaSuccess;
}

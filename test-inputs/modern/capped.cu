// Kernels that can have no cut, and need none for --max-registers.
#include "../cuts/include/data.cuh"

// Needs about 2 * N registers.
template <int N> __device__ inline double stir(double seed, int rounds) {
  double cell[N], sum = 0;
#pragma unroll
  for (int k = 0; k < N; ++k)
    cell[k] = seed + 0.01 * k;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round)
#pragma unroll
    for (int k = 0; k < N; ++k)
      sum += cell[k] = 0.5 * cell[k] + 0.25 * seed * cell[(k + 7) % N];
  return sum;
}

__global__ void polls(volatile int *ready, double *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  while (*ready < 0) {
  }
  if (i < n)
    a[i] = stir<30>(a[i], 3);
}

__device__ int lock(int *cell) { return atomicAdd(cell, 0) >= 0 ? 1 : lock(cell); }

__global__ void recurses(int *ready, double *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    a[i] = stir<30>(a[i], 2 + lock(ready));
}

struct Cell {
  double value;
  __device__ double plus(double x) const { return value + x; }
};

// The model does not show that `stirred` is read.
__global__ void unknown(double *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double stirred = stir<30>(a[i], 3);
  auto member = &Cell::plus;
  a[i] = (Cell{2}.*member)(stirred);
}

int main() {
  polls<<<kGrid, kBlock>>>(integers(1), reals(), kCount);
  recurses<<<kGrid, kBlock>>>(integers(1), reals(), kCount);
  unknown<<<kGrid, kBlock>>>(reals(), kCount);
  return finish();
}

// Cuts in a heavy arm, which get a queue, and barriers or warp calls after it,
// for which the threads come back to their blocks.
#include "include/data.cuh"

__device__ double settle(double x) {
#pragma unroll 1
  for (int step = 0; step < 40; ++step)
    x = (x * x + 0.25) / (1.5 + x) * (1 - 0.1 * x) + 0.01 * x * x * x;
  return x;
}

__global__ void thenReduced(const int *kinds, const double *in, double *sums, int n) {
  __shared__ double tile[kBlock];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double x = i < n ? in[i] : 0;
  if (i < n && kinds[i] % 3 == 0) {
    // ksplit: cut
    x = settle(x);
  }
  // ksplit: cut
  tile[threadIdx.x] = x;
  __syncthreads();
  sums[i] = x + tile[kBlock - 1 - threadIdx.x];
}

__global__ void afterExits(const int *kinds, double *data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = data[i];
  data[i] = -1;
  if (kinds[i] % 2) {
    // ksplit: cut
    x = settle(x);
    if (kinds[i] % 5 == 0)
      return;
  }
  int staying = __syncthreads_count(1);
  data[i] = x + staying;
}

__global__ void thenShuffled(const int *kinds, double *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double x = data[i];
  switch (kinds[i] % 3) {
  case 0:
    // ksplit: cut
    x = settle(x);
    break;
  case 1:
    // ksplit: cut
    x = settle(1 - x) * 2;
  }
  data[i] = x + __shfl_xor_sync(~0u, x, 1);
}

// This gets no queue: the lanes that have left would wait to append, and the
// shuffle for them.
__global__ void shuffledAfterExits(const int *kinds, double *data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  data[i] += __shfl_sync(~0u, data[i], 0);
  if (kinds[i] % 2) {
    // ksplit: cut
    data[i] = settle(data[i]);
  }
}

int main() {
  constexpr int kAll = kGrid * kBlock;
  thenReduced<<<kGrid, kBlock>>>(integers(), reals(), reals(kAll), kCount);
  afterExits<<<kGrid, kBlock>>>(integers(), reals(), kCount);
  thenShuffled<<<kGrid, kBlock>>>(integers(kAll), reals(kAll));
  shuffledAfterExits<<<kGrid, kBlock>>>(integers(), reals(), kCount);
  return finish();
}

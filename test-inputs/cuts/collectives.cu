// Barriers, shared memory and warp calls, each wholly on one side of a cut.
#include "include/data.cuh"

__global__ void sharedBefore(double *a, int n) {
  __shared__ double tile[kBlock];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = i < n ? a[i] : 0;
  __syncthreads();
  double mirrored = tile[kBlock - 1 - threadIdx.x];
  // ksplit: cut
  if (i < n)
    a[i] += mirrored;
}

__global__ void sharedAfter(double *a, int n) {
  extern __shared__ double buffer[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double old = i < n ? a[i]++ : 0;
  // ksplit: cut
  buffer[threadIdx.x] = old;
  __syncthreads();
  if (i < n)
    a[i] *= buffer[(threadIdx.x + 1) % blockDim.x];
}

// A barrier counts only the threads that have not exited.
__global__ void exited(int *keys, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int key = keys[i]++;
  if (key % 3 == 0)
    return;
  // ksplit: cut
  keys[i] += 1000 * __syncthreads_count(key % 2);
}

// After the barrier a neighbour overwrites what this thread loaded.
__global__ void overwritten(double *a, double *out) {
  int first = blockIdx.x * blockDim.x;
  double next = a[first + (threadIdx.x + 1) % blockDim.x];
  __syncthreads();
  a[first + threadIdx.x] = -1;
  // ksplit: cut
  out[first + threadIdx.x] = next;
}

__global__ void warps(int *keys, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int key = i < n ? keys[i] : 0;
  int sum = key;
  for (int offset = 16; offset > 0; offset /= 2)
    sum += __shfl_xor_sync(~0u, sum, offset);
  int above = __shfl_down_sync(~0u, key, 1);
  unsigned odd = __ballot_sync(~0u, key % 2);
  // ksplit: cut
  int leader = __shfl_sync(~0u, above, 0);
  int any = __any_sync(~0u, key > 990);
  if (i >= n)
    return;
  // ksplit: cut
  keys[i] = sum + above * leader + __popc(odd) + any;
}

int main() {
  double *a = reals(kGrid * kBlock);
  sharedBefore<<<kGrid, kBlock>>>(a, kCount);
  sharedAfter<<<kGrid, kBlock, kBlock * sizeof(double)>>>(a, kCount);
  exited<<<kGrid, kBlock>>>(integers(), kCount);
  overwritten<<<kGrid, kBlock>>>(a, reals(kGrid * kBlock));
  warps<<<kGrid, kBlock>>>(integers(), kCount);
  return finish();
}

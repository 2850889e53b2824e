// Shared memory that is live over cuts.
#include "include/data.cuh"

__shared__ int gVotes[3];

__global__ void staticTile(int *a, int n) {
  __shared__ int tile[kBlock], unused[8];
  __shared__ volatile char marks[kBlock + 3];
  int t = threadIdx.x, i = blockIdx.x * kBlock + t;
  tile[t] = i < n ? a[i] : 0;
  marks[t] = char(t + blockIdx.x);
  if (t < 3)
    gVotes[t] = t;
  // ksplit: cut
  __syncthreads();
  int mirrored = tile[kBlock - 1 - t];
  atomicAdd(&gVotes[mirrored % 3], 1);
  // ksplit: cut
  if (i < n)
    a[i] += mirrored;
  // ksplit: cut
  __syncthreads();
  if (i < n)
    a[i] += tile[(t + 5) % kBlock] * marks[kBlock - 1 - t] + gVotes[t % 3];
}

// The threads past the end write, and leave before the first barrier.
__global__ void someHaveExited(double *a, int n) {
  __shared__ double tile[kBlock];
  int t = threadIdx.x, i = blockIdx.x * kBlock + t;
  tile[t] = t + 0.5;
  if (i >= n || t % 7 == 0)
    return;
  __syncthreads();
  double other = tile[kBlock - 1 - t];
  __syncthreads();
  tile[t] = a[i];
  // ksplit: cut
  __syncthreads();
  other += tile[(t + 1) % kBlock];
  if (t % 5 == 0)
    return;
  // ksplit: cut
  a[i] = other + tile[(t + 7) % kBlock];
}

__global__ void dynamicParts(int *a, int n) {
  extern __shared__ int buffer[];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  int *mine = buffer + t;
  char *tail = reinterpret_cast<char *>(buffer + blockDim.x);
  *mine = i < n ? a[i]++ : 0;
  if (t < 3)
    tail[t] = char(i);
  __syncthreads();
  // ksplit: cut
  if (i < n)
    a[i] *= 3;
  // ksplit: cut
  if (i < n)
    a[i] += mine[t % 2 ? -1 : 1] + tail[t % 3];
}

__device__ int *cells() {
  __shared__ int all[kBlock];
  return all;
}

template <class T> __device__ T blockSum(T value) {
  __shared__ union {
    T parts[kBlock];
    char bytes[5];
  } room;
  room.parts[threadIdx.x] = value;
  __syncthreads();
  // ksplit: cut
  T sum = 0;
  for (int k = 0; k < kBlock; ++k)
    sum += room.parts[k];
  __syncthreads();
  return sum;
}

__global__ void inCallees(int *a) {
  int i = blockIdx.x * kBlock + threadIdx.x;
  cells()[threadIdx.x] = a[i];
  int sum = blockSum(a[i]);
  sum += blockSum(a[i] % 9);
  a[i] = sum + cells()[kBlock - 1 - threadIdx.x];
}

// Two buffers that swap places, in a loop with barriers.
__global__ void smooth(double *a, int steps) {
  __shared__ double first[kBlock];
  __shared__ double second[kBlock];
  int t = threadIdx.x, i = blockIdx.x * kBlock + t;
  double *from = first, *to = second;
  from[t] = a[i];
  for (int step = 0; step < steps; ++step) {
    __syncthreads();
    double sum = from[t] + from[(t + 1) % kBlock];
    // ksplit: cut
    to[t] = 0.5 * sum;
    double *old = from;
    from = to;
    to = old;
  }
  a[i] = from[t];
}

__global__ void untilSorted(int *a) {
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  for (int pass = 0;; ++pass) {
    __shared__ int row[32];
    if (pass == 0)
      row[t] = a[i];
    __syncthreads();
    if (__syncthreads_and(t == 31 || row[t] <= row[t + 1])) {
      a[i] = row[t];
      break;
    }
    if (t % 2 == pass % 2 && t < 31 && row[t] > row[t + 1]) {
      int larger = row[t];
      row[t] = row[t + 1];
      // ksplit: cut
      row[t + 1] = larger;
    }
  }
}

__global__ void aWarpWritesAndLeaves(int *a) {
  __shared__ int scale;
  __shared__ int before[kBlock];
  int i = blockIdx.x * kBlock + threadIdx.x;
  before[threadIdx.x] = a[i];
  if (threadIdx.x < 32) {
    a[i] += 7;
    // ksplit: cut
    if (threadIdx.x == 0)
      scale = a[i];
    before[threadIdx.x] += 1;
    return;
  }
  __syncthreads();
  a[i] = scale * before[threadIdx.x - 9];
}

// Threads leave the inner loop in different rounds, and then meet.
__global__ void unevenPhases(int *a, int phases) {
  __shared__ int row[kBlock];
  int t = threadIdx.x, i = blockIdx.x * kBlock + t;
  for (int half = 0; half < 2; ++half) {
    for (row[t] = a[i] % 17; row[t] % 16 != 0; ++row[t])
      a[i] += row[t];
    __syncthreads();
    a[i] += row[kBlock - 1 - t];
    __syncthreads();
  }
  for (int phase = 0; phase < phases; ++phase) {
    for (row[t] = a[i] % 17; row[t] % 16 != 0; ++row[t])
      // ksplit: cut
      a[i] += row[t];
    __syncthreads();
    a[i] += row[kBlock - 1 - t];
    __syncthreads();
  }
}

int main() {
  unevenPhases<<<3, kBlock>>>(integers(), 5);
  staticTile<<<kGrid, kBlock>>>(integers(), kCount);
  someHaveExited<<<kGrid, kBlock>>>(reals(), kCount);
  dynamicParts<<<7, 50, 50 * sizeof(int) + 3>>>(integers(), kCount);
  constexpr int kOptIn = 60 * 1024;
  check(cudaFuncSetAttribute(dynamicParts, cudaFuncAttributeMaxDynamicSharedMemorySize, kOptIn));
  dynamicParts<<<7, 50, kOptIn>>>(integers(), kCount);
  inCallees<<<5, kBlock>>>(integers());
  smooth<<<5, kBlock>>>(reals(), 3);
  untilSorted<<<4, 32>>>(integers());
  aWarpWritesAndLeaves<<<5, kBlock>>>(integers());
  return finish();
}

// Tables in shared memory that regrouped threads read. tests/cli/shared_tables.test
// checks that each kernel gets its queues or its sort.
#include "include/data.cuh"

constexpr int kEntries = 100;

__device__ double settle(double x) {
#pragma unroll 1
  for (int step = 0; step < 40; ++step)
    x = (x * x + 0.25) / (1.5 + x) * (1 - 0.1 * x) + 0.01 * x * x * x;
  return x;
}

__device__ void fetch(double *table, const double *from) {
  for (int k = threadIdx.x; k < kEntries; k += blockDim.x)
    table[k] = from[k];
  __syncthreads();
}

// No thread of the first block, which saves the table, gets to a cut.
__global__ void inArms(const double *weights, const int *kinds, double *out, int n) {
  __shared__ double table[kEntries];
  fetch(table, weights);
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n || blockIdx.x == 0)
    return;
  const double *own = table + kinds[i] % (kEntries - 1);
  if (kinds[i] % 3 == 0) {
    // ksplit: cut
    out[i] = settle(own[0]) + own[1];
  } else if (kinds[i] % 3 == 1) {
    // ksplit: cut
    out[i] = settle(own[1] * table[threadIdx.x]);
  }
}

__global__ void inEventLoop(const double *weights, const int *next, double *out, int n) {
  __shared__ float odds[kBlock];
  odds[threadIdx.x] = weights[threadIdx.x];
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int cell = i;
  double energy = 1;
  while (energy > 0.05) {
    cell = next[cell] % n;
    if (odds[cell % kBlock] < 0.4) {
      // ksplit: cut
      energy *= 0.5 * settle(energy * odds[(cell + 1) % kBlock]);
    } else {
      energy *= 0.8;
    }
  }
  out[i] = energy + odds[cell % kBlock];
}

__shared__ int offsets[kBlock];

// One table is made from another, which ends with the first stage.
__global__ void sorted(const double *weights, const int *kinds, double *out, int n) {
  __shared__ double raw[kEntries];
  __shared__ double table[kEntries];
  fetch(raw, weights);
  for (int k = threadIdx.x; k < kEntries; k += blockDim.x)
    table[k] = raw[k] * raw[kEntries - 1 - k];
  offsets[threadIdx.x] = 7 * threadIdx.x + n;
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n || i < kBlock)
    return;
  int kind = kinds[i] % kBlock;
  // ksplit: sort kind
  out[i] = settle(table[(offsets[kind] + i) % kEntries]);
}

// The threads come back to their blocks, each of which keeps a tile of its own.
__global__ void besideATile(const double *weights, const int *kinds, const double *in,
                            double *out) {
  __shared__ double table[kEntries];
  __shared__ double tile[kBlock];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = in[i];
  fetch(table, weights);
  double x = 0;
  if (kinds[i] % 3 == 0) {
    // ksplit: cut
    x = settle(table[kinds[i] % kEntries]);
  }
  // ksplit: cut
  x += tile[kBlock - 1 - threadIdx.x];
  __syncthreads();
  tile[threadIdx.x] = x;
  __syncthreads();
  out[i] = tile[threadIdx.x ^ 1] + table[threadIdx.x];
}

__device__ int position() {
  return ((blockIdx.y * gridDim.x + blockIdx.x) * blockDim.y + threadIdx.y) * blockDim.x +
         threadIdx.x;
}

// A callee reads blockIdx, so the first stage is launched on the whole grid.
__global__ void inPlanes(const double *weights, const int *kinds, double *out) {
  __shared__ double table[5][7];
  table[threadIdx.y][threadIdx.x] = weights[threadIdx.y * 7 + threadIdx.x];
  __syncthreads();
  int i = position();
  int kind = kinds[i] % 5;
  // ksplit: sort kind
  out[i] = settle(table[kind][threadIdx.x]);
}

// Threads pass from one queue to the next.
template <class Real>
__global__ void relayed(const double *weights, const int *kinds, Real *out, int n) {
  __shared__ Real table[kBlock];
  table[threadIdx.x] = Real(weights[threadIdx.x]);
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  out[i] += table[i % 7];
  // ksplit: cut
  out[i] *= table[kinds[i] % kBlock];
  if (kinds[i] % 3 == 0) {
    // ksplit: cut
    out[i] += Real(settle(table[threadIdx.x ^ 1]));
  }
}

// Each launch has other weights.
int main() {
  constexpr int kAll = kGrid * kBlock;
  for (int launch = 0; launch < 2; ++launch) {
    const double *weights = reals();
    inArms<<<kGrid, kBlock>>>(weights, integers(), reals(), kCount);
    inEventLoop<<<kGrid, kBlock>>>(weights, integers(), reals(), kCount);
    sorted<<<kGrid, kBlock>>>(weights, integers(), reals(), kCount);
    besideATile<<<kGrid, kBlock>>>(weights, integers(kAll), reals(kAll), reals(kAll));
    inPlanes<<<dim3(3, 2), dim3(7, 5)>>>(weights, integers(), reals());
    relayed<<<kGrid, kBlock>>>(weights, integers(), reals<float>(), kCount);
  }
  return finish();
}

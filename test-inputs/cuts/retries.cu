// Loops that depend on an atomic or a volatile load, and still end by themselves.
#include "include/data.cuh"

#define EACH(k, count) for (int k = 0; k < (count); ++k)

__device__ void raiseTo(float *most, float value) {
  float old = *most, seen;
  do {
    seen = old;
    if (seen >= value)
      break;
    old = __int_as_float(atomicCAS((int *)most, __float_as_int(seen), __float_as_int(value)));
  } while (seen != old);
}

__device__ bool trySwap(int *at, int &expected, int value) {
  int seen = expected;
  expected = atomicCAS(at, seen, value);
  return expected == seen;
}

__global__ void retries(int *keys, int *totals, float *most, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int key = keys[i]++;
  raiseTo(most, key);
  for (;;) {
    int seen = *(volatile int *)totals;
    if (atomicCAS(totals, seen, seen + key) == seen)
      break;
  }
  // ksplit: cut
  for (int old = totals[1]; old < key;)
    old = atomicCAS(totals + 1, old, key);
  int expected = 0;
  while (!trySwap(totals + 2, expected, expected ^ key)) {
  }
  expected = 0;
  while (!__nv_atomic_compare_exchange_n(totals + 3, &expected, expected + 1, false,
                                         __NV_ATOMIC_RELAXED, __NV_ATOMIC_RELAXED)) {
  }
  keys[i] *= key;
}

__device__ bool draw(int *next, int &ticket, int n) {
  ticket = atomicAdd(next, 1);
  return ticket < n;
}

// Each thread, warp or block has counters of its own, so no result depends on the order.
__global__ void tickets(int *next, int *out, int n) {
  __shared__ int drawn;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int *own = next + 8 * i, sum = 0;
  for (int slot = 0; slot < 5; ++slot)
    own[slot] = 0;
  for (int ticket; draw(own, ticket, 3);)
    sum += ticket;
  while (atomicSub(own, 1) > 0)
    atomicAdd(own + 1, 1);
  for (int ticket = 0; ticket < 9; ticket = 2 * atomicAdd(own + 2, 1) + 1)
    sum += ticket;
  // ksplit: cut
  for (;;) {
    int first = 0;
    if (threadIdx.x % 32 == 0)
      first = atomicAdd(own + 3, 32);
    first = __shfl_sync(~0u, first, 0);
    if (first >= 100)
      break;
    sum += first;
  }
  while (true) {
    __syncthreads();
    if (threadIdx.x == 0)
      drawn = atomicAdd(own + 4, blockDim.x);
    __syncthreads();
    if (drawn >= 500)
      break;
    sum += drawn;
  }
  if (i < n)
    out[i] = sum;
}

__global__ void counted(volatile int *cells, int *table, int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int sum = 0;
  EACH(k, cells[i] % 4) sum += atomicAdd(table + 4 * i + k, 1);
  for (int probe = 0; probe < 4; ++probe)
    if (atomicCAS(table + 4 * i + probe, 7, i) % 3 == 0)
      break;
  for (int tries = 0, expected = 0; ++tries <= 3 && !trySwap(table + 4 * i, expected, i);)
    expected = tries;
  // ksplit: cut
  for (int node = i; node > 0 && __ldcs(const_cast<int *>(cells) + node) % 5; node /= 2)
    ++sum;
  __stcs(out + i, sum + __nv_atomic_load_n(table + 4 * i, __NV_ATOMIC_RELAXED));
}

__global__ void converges(int *keys) {
  __shared__ volatile int largest;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int key = keys[i], top;
  do {
    key /= 2;
    __syncthreads();
    if (threadIdx.x == 0)
      largest = key;
    __syncthreads();
    top = largest;
  } while (top > 3);
  // ksplit: cut
  keys[i] = key + top;
}

__device__ void record(int *count, int *hits, int value) {
  int slot = atomicAdd(count, 1);
  if (slot < 3)
    hits[slot] = value;
  else
    atomicSub(count, 1);
}

// It ends early once its buffer is full, and puts back the slots past the end.
__global__ void fills(const int *steps, int *counts, int *hits) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int left = steps[i] % 40;
  counts[i] = 0;
  while (left > 0 && counts[i] < 3) {
    if (left % 5 == 0)
      record(counts + i, hits + 4 * i, left);
    left -= 1 + left % 2;
  }
  // ksplit: cut
  hits[4 * i + 3] = left;
}

int main() {
  constexpr int kThreads = kGrid * kBlock;
  retries<<<kGrid, kBlock>>>(integers(), integers(4), reals<float>(), kCount);
  tickets<<<kGrid, kBlock>>>(integers(8 * kThreads), integers(), kCount);
  counted<<<kGrid, kBlock>>>(integers(), integers(4 * kCount), integers(), kCount);
  converges<<<kGrid, kBlock>>>(integers(kThreads));
  fills<<<kGrid, kBlock>>>(integers(kThreads), integers(kThreads), integers(4 * kThreads));
  return finish();
}

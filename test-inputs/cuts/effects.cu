// Effects happen exactly once. No result here depends on the order of threads.
#include "include/data.cuh"

__global__ void atomics(int *own, int *totals, int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int ticket = atomicAdd(own + i, 3);
  int unused = atomicAdd(totals, ticket);
  (void)unused;
  // ksplit: cut
  atomicMax(totals + 1, ticket * 7);
  if (atomicExch(own + i, i) % 2) {
    // ksplit: cut
    out[i] = ticket;
  }
}

__device__ int announce(int i, int key) {
  if (key % 40 == 0)
    printf("thread %d has %d\n", i, key);
  return key + 1;
}

__global__ void printing(int *keys, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int next = announce(i, keys[i]);
  // ksplit: cut
  if (next % 50 == 0)
    printf("thread %d goes on with %d\n", i, next);
  keys[i] = next;
}

__global__ void retry(int *keys, int *sum, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int key = keys[i]++;
  int seen = 0, expected;
  do {
    expected = seen;
    seen = atomicCAS(sum, expected, expected + key);
  } while (seen != expected);
  // ksplit: cut
  keys[i] *= key;
}

__global__ void volatiles(volatile int *cells, int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int first = cells[i];
  volatile int local = first * 2;
  cells[i] = first + 1;
  __threadfence();
  // ksplit: cut
  out[i] = cells[i] * first + local;
}

__global__ void approximate(float *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  // On a GPU __sinf gives other bits if its argument stops being a constant.
  float angle = 0.7f;
  float product = a[i] * a[i];
  a[i] = __sinf(a[i]);
  // ksplit: cut
  a[i] += product + __sinf(angle);
}

int main() {
  int *keys = integers(), *totals = integers(2);
  atomics<<<kGrid, kBlock>>>(keys, totals, integers(), kCount);
  printing<<<kGrid, kBlock>>>(integers(), kCount);
  retry<<<kGrid, kBlock>>>(keys, totals, kCount);
  volatiles<<<kGrid, kBlock>>>(keys, integers(), kCount);
  approximate<<<kGrid, kBlock>>>(reals<float>(), kCount);
  return finish();
}

// Macros that capture names or hold statements, and conditional compilation.
#include "include/data.cuh"

#define AT(row) table[(row) * n + i]
#define WEIGHTED(x) ((x) * weight)
#define THREAD_INDEX(name) int name = blockIdx.x * blockDim.x + threadIdx.x
#define RETURN_UNLESS(condition) \
  if (!(condition))              \
  return
#define SWAP(x, y)    \
  do {                \
    double spare = x; \
    x = y;            \
    y = spare;        \
  } while (0)
#define LOAD_BOTH       \
  double first = AT(0); \
  double second = AT(1)
#define FOR_ROWS(k) for (int k = 0; k < 3; ++k)
#define LAUNCH_SHAPE kGrid, kBlock
#define PRECISE 1

__global__ void capturing(double *table, int n) {
  THREAD_INDEX(i);
  RETURN_UNLESS(i < n);
  double weight = AT(2);
  LOAD_BOTH;
  SWAP(first, second);
  FOR_ROWS(k) { AT(k) += WEIGHTED(k); }
  // ksplit: cut
  SWAP(AT(0), first);
  AT(1) = WEIGHTED(second) + first;
}

// The macros capture this function's names, which the caller has too.
__device__ double row(double *table, int i, int n) {
  double weight = AT(0);
  AT(0) = 1;
  // ksplit: cut
  return WEIGHTED(AT(0) + 2);
}

__global__ void capturingInCallee(double *table, int n) {
  THREAD_INDEX(i);
  RETURN_UNLESS(i < n);
  double weight = AT(0);
  double found = row(table + n, n - 1 - i, n);
  AT(2) = WEIGHTED(found);
}

__global__ void conditional(double *table, int n) {
  THREAD_INDEX(i);
  if (i < n) {
#if PRECISE
    double x = sqrt(AT(0));
#else
    float x = AT(0);
#endif
    AT(0) = 0;
#ifdef NEVER_DEFINED
    AT(1) = 0;
#endif
    // ksplit: cut
#pragma unroll
    for (int k = 1; k < 3; ++k)
      AT(k) += x;
#if !PRECISE
    x = 0;
#endif
    AT(0) = x;
  }
}

__global__ void redefined(double *table, int n) {
  THREAD_INDEX(i);
  RETURN_UNLESS(i < n);
#define GAIN 2
  double x = AT(0) * GAIN;
  const int gain = GAIN;
  AT(0) = GAIN;
  // ksplit: cut
  AT(1) = x * GAIN + gain;
#undef GAIN
}

int main() {
  capturing<<<LAUNCH_SHAPE>>>(reals(3 * kCount), kCount);
  capturingInCallee<<<kGrid, kBlock>>>(reals(3 * kCount), kCount);
  conditional<<<kGrid, kBlock>>>(reals(3 * kCount), kCount);
  redefined<<<kGrid, kBlock>>>(reals(3 * kCount), kCount);
  return finish();
}

// Threads that go around a cut run on, and may change what its guard read.
#include "include/data.cuh"

__global__ void otherArm(int *flags, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int flag = flags[i];
  if (flag & 1) {
    flags[i] = 0;
  } else {
    // ksplit: cut
    out[i] = 5;
  }
}

__global__ void afterTheJoin(int *flags, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  if (flags[i] & 1) {
    // ksplit: cut
    out[i] += 5;
  }
  flags[i] += 1;
  // ksplit: cut
  out[i] *= 2;
}

__device__ void ifOdd(const int *flag, double *out) {
  if (*flag % 2 == 0)
    return;
  // ksplit: cut
  *out += 5;
}

__global__ void afterTheCall(int *flags, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  ifOdd(flags + i, out + i);
  flags[i] += 1;
}

// The stored pointer is based on `a`, so the promise is kept.
__global__ void restrictThroughMemory(double *__restrict__ a, double **slots, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = a[i];
  slots[i] = a + i;
  *slots[i] = x + 1;
  slots[i] = nullptr;
  // ksplit: cut
  out[i] = x;
}

int main() {
  otherArm<<<kGrid, kBlock>>>(integers(), reals(), kCount);
  afterTheJoin<<<kGrid, kBlock>>>(integers(), reals(), kCount);
  afterTheCall<<<kGrid, kBlock>>>(integers(), reals(), kCount);
  restrictThroughMemory<<<kGrid, kBlock>>>(reals(), reinterpret_cast<double **>(reals()), reals(), kCount);
  return finish();
}

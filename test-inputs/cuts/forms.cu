// Ordinary ways to write things that the other inputs do not use.
#include "include/data.cuh"

namespace outer {
namespace inner {
constexpr double kOffset = 0.5;
__global__ void qualified(double *a, int n);
} // namespace inner
} // namespace outer

__global__ void outer::inner::qualified(double *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = a[i];
  a[i] = kOffset;
  // ksplit: cut
  a[i] += x + kOffset;
}

__global__ void localTypes(double *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  using Real = double;
  constexpr int kLength = 2;
  struct Local {
    Real values[kLength];
  };
  Local held{{a[i], 1}};
  char digits[] = "0123";
  digits[i % 4] = 9;
  a[i] = 0;
  // ksplit: cut
  a[i] = held.values[0] + digits[2];
}

__device__ double take(double *cell) {
  double old = *cell;
  *cell += 1;
  // ksplit: cut
  return old;
}

__global__ void bracedList(double *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double2 pair{take(a + i), take(a + i)};
  a[i] = pair.x - 3 * pair.y;
}

int main() {
  outer::inner::qualified<<<kGrid, kBlock>>>(reals(), kCount);
  localTypes<<<kGrid, kBlock>>>(reals(), kCount);
  bracedList<<<kGrid, kBlock>>>(reals(), kCount);
  return finish();
}

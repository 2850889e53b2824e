// Loops that unrolling.yaml unrolls.
#include "../cuts/include/data.cuh"

__device__ double sumOf(const double (&terms)[4]) {
  double sum = 0;
  for (int k = 0; k < 4; ++k) {
    if (terms[k] > 2)
      return sum;
    sum += terms[k];
  }
  return -sum;
}

__global__ void nested(double *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double terms[4] = {};
#pragma unroll 2
  for (int k = 0; k < 4; ++k)
    for (int j = 0; j < 3; ++j)
      terms[k] += a[i] * (j + k);
  a[i] = sumOf(terms);
}

__global__ void aroundCut(double *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double powers[5];
  for (int k = 0; k < 5; ++k)
    powers[k] = k ? powers[k - 1] * a[i] : 1;
  a[i] = 0;
  for (int k = 4; k >= 0; --k)
    a[i] = 2 * a[i] + powers[k];
}

int main() {
  nested<<<kGrid, kBlock>>>(reals(), kCount);
  aroundCut<<<kGrid, kBlock>>>(reals(), kCount);
  return finish();
}

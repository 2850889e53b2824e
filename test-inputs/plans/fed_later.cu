// A shared table is read by a second stage that feeds a queue, and by a last one
// in blocks of another size.
#include "../cuts/include/data.cuh"

__global__ void fedLater(const double *weights, const int *kinds, double *out, int n) {
  __shared__ double table[kBlock];
  table[threadIdx.x] = weights[threadIdx.x];
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  out[i] += table[i % 7];
  out[i] *= table[kinds[i] % kBlock];
  if (kinds[i] % 3 == 0) {
    out[i] += table[threadIdx.x ^ 1];
  }
  out[i] -= table[kBlock - 1 - threadIdx.x];
}

int main() {
  const double *weights = reals();
  fedLater<<<kGrid, kBlock>>>(weights, integers(), reals(), kCount);
  return finish();
}

// Kernels that take some of their text from other files.
#include "include/data.cuh"

__global__ void statements(double *data, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    double old = data[i];
    // ksplit: cut
#include "include/constants.inc"
    // ksplit: cut
    out[i] = old * GRAVITY + drag + data[i];
  }
}

__global__ void parts(double *data, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double old = data[i];
  data[i] = 0;
  // ksplit: cut
  double table[] = {
#include "include/table.inc"
  };
  if (i % 2) {
#include "include/arm.inc"
  }
  // ksplit: cut
  out[i] += table[i % 3];
}

int main() {
  statements<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  parts<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  return finish();
}

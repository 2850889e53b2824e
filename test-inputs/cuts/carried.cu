// One value that can only be carried. The sabotage tests damage this split.
#include "include/data.cuh"

__global__ void exchange(double *data, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double old = data[i];
  data[i] = 0;
  // ksplit: cut
  out[i] = old + data[i];
}

int main() {
  double *data = reals();
  exchange<<<kGrid, kBlock>>>(data, reals(), kCount);
  return finish();
}

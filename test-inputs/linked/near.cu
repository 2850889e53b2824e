// Each split is right only if ksplit sees what the callees in far.cu do.
#include "../cuts/include/data.cuh"
#include "far.cuh"

__device__ double twice(double x) { return 2 * x; }

__global__ void overwritesArgument(double *data, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double old = data[i];
  clear(&data[i]);
  // ksplit: cut
  out[i] = power<3>(old) + viaNear(old);
}

__global__ void overwritesGlobal(double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double old = levels[i];
  raiseLevel(i);
  // ksplit: cut
  out[i] = old - 3 * levels[i];
}

__global__ void changesLocals(const double *data, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double first = 1, second = 2;
  *pick(&first, &second, i) += data[i];
  Tally tally(first);
  tally.add(second * 2) += 5;
  // ksplit: cut
  out[i] = tally.add(first) * second;
}

int main() {
  overwritesArgument<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  overwritesGlobal<<<kGrid, kBlock>>>(reals(), kCount);
  changesLocals<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  return finish();
}

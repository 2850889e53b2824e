// Launches through cudaLaunchKernelEx, and kernels that helpers only ask about.
#include "include/data.cuh"

__global__ void bump(double *a, double by, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double old = a[i];
  a[i] = by;
  // ksplit: cut
  a[i] += old * old;
}

template <class Kernel> int blocksOf(Kernel kernel) {
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, kBlock, 0));
  return blocks;
}

struct Fit {
  int blocks;
  template <class Kernel> Fit(Kernel &kernel) : blocks(blocksOf(&kernel)) {}
};

int main() {
  if (Fit(bump).blocks == 0)
    return 1;
  double *a = reals(), by = 3;
  int n = kCount;
  cudaLaunchConfig_t config{};
  config.gridDim = kGrid;
  config.blockDim = kBlock;
  // The arguments are converted.
  check(cudaLaunchKernelEx(&config, bump, a, 2, short(n)));

  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeCooperative;
  config.attrs = &attribute;
  config.numAttrs = 1;
  void *arguments[] = {&a, &by, &n};
  check(cudaLaunchKernelExC(&config, (const void *)bump, arguments));

  // Only the original can be given this.
  attribute.id = cudaLaunchAttributePriority;
  check(cudaLaunchKernelEx(&config, &bump, a, by, n));
  return finish();
}

// Launches kernels that only another file defines.
#include "kernels.cuh"

#define START(kernel, ...) kernel<<<1, 32>>>(__VA_ARGS__)

int main() {
  float *singles = nullptr;
  double *doubles = nullptr;
  cudaMalloc(&singles, 32 * sizeof *singles);
  cudaMalloc(&doubles, 32 * sizeof *doubles);
  field::scale<<<1, 32>>>(singles, {2});
  field::scale<<<1, 32>>>(doubles, {3});
  START(plain, singles);
  fill<float><<<1, 32>>>(singles);
  void *arguments[] = {&singles};
  cudaLaunchKernel((void *)plain, 1, 32, arguments, 0, 0);
  cudaDeviceSynchronize();
}

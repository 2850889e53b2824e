// The length of a loop with a cut comes from a SYSTEM header.
// Right: the program takes kSteps steps after each build.
#include <cstdio>
#include <steps.h>
#include <stride.h>

__global__ void advance(int *out) {
  for (int step = 0; step < kSteps; ++step) {
    out[threadIdx.x + 64] += step * kStride;
    // ksplit: cut
    out[threadIdx.x] += 1;
  }
}

int main() {
  int *out, got = 0;
  cudaMalloc(&out, 4096);
  cudaMemset(out, 0, 4096);
  advance<<<1, 32>>>(out);
  cudaMemcpy(&got, out, sizeof got, cudaMemcpyDeviceToHost);
  std::printf("got %d, want %d\n", got, kSteps);
  return got != kSteps;
}

// Constants depend on macros that only Clang, or only its headers, would define.
// Right: the stages store 555555, as the kernel does.
// FLAGS: -isystem vendor -Xcompiler -O2
#include <cstdio>
#include <features.cuh>

#if defined(CUDA_VERSION) || defined(__CUDA__)
constexpr int kSteps = 1;
#else
constexpr int kSteps = 5;
#endif

__global__ void tally(int *out) {
  for (int step = 0; step < kSteps; ++step) {
    atomicAdd(out + 64, 1);
    // ksplit: cut
#ifdef __OPTIMIZE__
    out[threadIdx.x] += kFromLibrary / kSteps + 11111;
#endif
  }
}

int main() {
  int *out, got = 0;
  cudaMalloc(&out, 4096);
  cudaMemset(out, 0, 4096);
  tally<<<1, 32>>>(out);
  cudaMemcpy(&got, out, sizeof got, cudaMemcpyDeviceToHost);
  std::printf("got %d, want %d\n", got, 555555);
  return got != 555555;
}

// Two kernels with the same work. In a stage, the first would call another `scale`.
#include "../workloads/routines.cuh"

__device__ inline double scale(double x) { return x; }
__device__ inline double scale(int x, int by) { return x * by; }

__device__ inline void scaledSteps(const int *links, double *out, int i) {
  double located = follow(links, (i / 32) % kTableSize, 24);
  double solved = solve<10>(located, 4);
  out[i] = solved + follow(links, scramble(i / 32) % kTableSize, 24) + scale(i);
}

__device__ inline void plainSteps(const int *links, double *out, int i) {
  double located = follow(links, (i / 32) % kTableSize, 24);
  double solved = solve<10>(located, 4);
  out[i] = solved + follow(links, scramble(i / 32) % kTableSize, 24) + i;
}

__device__ inline double scale(int, int = 2);

__global__ void scaled(const int *links, double *out) {
  scaledSteps(links, out, blockIdx.x * blockDim.x + threadIdx.x);
}

__global__ void plain(const int *links, double *out) {
  plainSteps(links, out, blockIdx.x * blockDim.x + threadIdx.x);
}

void start(const int *links, double *out) {
  scaled<<<4096, 128>>>(links, out);
  plain<<<4096, 128>>>(links, out);
}

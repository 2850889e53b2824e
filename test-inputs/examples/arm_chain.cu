// An argument picks a light arm, or one that is light, heavy and light again.
// Usage: arm_chain [THREADS]
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

constexpr int kLinks = 1 << 16;

__device__ double follow(const int *links, int node) {
  for (int hop = 0; hop < 48; ++hop)
    node = links[node];
  return node / double(kLinks);
}

__device__ double smooth(double seed) {
  double terms[100];
#pragma unroll
  for (int k = 0; k < 100; ++k)
    terms[k] = seed + k;
#pragma unroll 1
  for (int round = 0; round < 3; ++round)
#pragma unroll
    for (int k = 0; k < 100; ++k)
      terms[k] += 0.001 * terms[(k + 7) % 100];
  double sum = 0;
#pragma unroll
  for (int k = 0; k < 100; ++k)
    sum += terms[k];
  return sum;
}

__global__ void advance(int mode, const int *links, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  if (mode == 0) {
    out[i] = follow(links, i / 32 % kLinks);
  } else {
    double located = follow(links, i / 32 % kLinks);
    double smoothed = smooth(located);
    out[i] = smoothed + follow(links, (i / 32 + 77) % kLinks);
  }
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 2000000;
  static int next[kLinks];
  for (int k = 0; k < kLinks; ++k)
    next[k] = (k * 2654435761u >> 7) % kLinks;
  int *links;
  double *out;
  cudaMalloc(&links, sizeof next);
  cudaMalloc(&out, n * sizeof *out);
  cudaMemcpy(links, next, sizeof next, cudaMemcpyHostToDevice);
  for (int mode : {0, 1}) {
    advance<<<(n + 127) / 128, 128>>>(mode, links, out, n);
    double last = 0;
    cudaMemcpy(&last, out + n - 1, sizeof last, cudaMemcpyDeviceToHost);
    printf("mode %d: %.17g\n", mode, last);
  }
}

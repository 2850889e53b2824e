// Unrolling lets the compiler start every iteration's loads at once, and keep
// all their results in registers.
#include <cstdio>
#include <cstdlib>

constexpr int kNeighbours = 48;

__global__ void attract(const double *__restrict__ x, const int *__restrict__ neighbours,
                        double *__restrict__ forces, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double total = 0, force = 0;
#pragma unroll
  for (int k = 0; k < kNeighbours; ++k)
    total += x[neighbours[k] + i];
#pragma unroll
  for (int k = 0; k < kNeighbours; ++k)
    force += (x[neighbours[k] + i] - total) * (force * 1e-3 + total);
  forces[i] = force;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 300;
  int offsets[kNeighbours];
  for (int k = 0; k < kNeighbours; ++k)
    offsets[k] = k * 7 % 64;
  double *host = new double[n + 64];
  for (int i = 0; i < n + 64; ++i)
    host[i] = 1.0 / (i % 97 + 50);
  double *x = nullptr, *forces = nullptr;
  int *neighbours = nullptr;
  cudaMalloc(&x, (n + 64) * sizeof *x);
  cudaMalloc(&forces, n * sizeof *forces);
  cudaMalloc(&neighbours, sizeof offsets);
  cudaMemcpy(x, host, (n + 64) * sizeof *x, cudaMemcpyHostToDevice);
  cudaMemcpy(neighbours, offsets, sizeof offsets, cudaMemcpyHostToDevice);
  attract<<<(n + 127) / 128, 128>>>(x, neighbours, forces, n);
  delete[] host;
  return cudaDeviceSynchronize() != cudaSuccess;
}

// Neutrons in a slab, each with its own cuRAND state. A history has no known
// length, and one rare event needs far more registers than the rest.
#include <cstdio>
#include <cstdlib>
#include <curand_kernel.h>

constexpr int kGroups = 48;

// The energy after a resonance: a few sweeps over all the groups.
__device__ double resonate(double energy, double chance) {
  double flux[kGroups];
#pragma unroll
  for (int group = 0; group < kGroups; ++group)
    flux[group] = energy / (1 + group) + chance;
#pragma unroll 1
  for (int sweep = 0; sweep < 24; ++sweep)
#pragma unroll
    for (int group = 0; group < kGroups; ++group)
      flux[group] = 0.5 * flux[group] + 0.25 * chance * flux[(group + 7) % kGroups];
  double sum = 0;
#pragma unroll
  for (int group = 0; group < kGroups; ++group)
    sum += flux[group];
  return energy * sum / (1 + sum);
}

// ksplit: skip
__global__ void seed(curandState *states, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    curand_init(2026 + i, 0, 0, &states[i]);
}

__global__ void transport(curandState *states, double *energies, int *leaked, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  curandState state = states[i];
  double energy = 2 + curand_uniform_double(&state);
  float depth = 0;
  while (true) {
    depth += -logf(curand_uniform(&state)) * (2 * curand_uniform(&state) - 0.8f);
    if (depth < -3 || depth > 6) {
      atomicAdd(leaked, 1);
      break;
    }
    float event = curand_uniform(&state);
    if (event < 0.1f)
      break;
    if (event < 0.96f)
      energy *= 0.9;
    else
      energy = resonate(energy, curand_uniform_double(&state));
  }
  energies[i] = energy;
  states[i] = state;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 20000;
  curandState *states = nullptr;
  double *energies = nullptr;
  int *leaked = nullptr;
  cudaMalloc(&states, n * sizeof *states);
  cudaMalloc(&energies, n * sizeof *energies);
  cudaMalloc(&leaked, sizeof *leaked);
  cudaMemset(leaked, 0, sizeof *leaked);
  seed<<<(n + 127) / 128, 128>>>(states, n);
  transport<<<(n + 127) / 128, 128>>>(states, energies, leaked, n);
  int count = 0;
  if (cudaMemcpy(&count, leaked, sizeof count, cudaMemcpyDeviceToHost) != cudaSuccess)
    return 1;
  printf("%d of %d leaked\n", count, n);
}

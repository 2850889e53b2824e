#include "chain.cuh"
#include "wave.cuh"
#ifndef __CUDA_ARCH__
#include "launches.h"
#else
void launchByMacro(const double *, const int *, double *, int);
void launchByAddress(const double *, const int *, double *, int);
#endif

template <class T> static T *zeros(int n) {
  T *data = nullptr;
  cudaMalloc(&data, n * sizeof(T));
  cudaMemset(data, 0, n * sizeof(T));
  return data;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1000000;
  double *in = zeros<double>(n), *out = zeros<double>(n);
  int *links = zeros<int>(kTableSize);
  chain<SIZE><<<(n + 127) / 128, 128>>>(in, links, out, n);
  launchByMacro(in, links, out, n);
  launchByAddress(in, links, out, n);
  startWave(in, out, n);
  return cudaDeviceSynchronize() != cudaSuccess;
}

#include "chain.cuh"
#include "harness.cuh"
#include "wave.cuh"
#ifndef __CUDA_ARCH__
#include "launches.h"
#else
void launchByMacro(const double *, const int *, double *, int);
void launchByAddress(const double *, const int *, double *, int);
#endif

int main(int argc, char **argv) {
  int n = problemSize(argc, argv);
  double *in = randomArray<double>(n, unitInterval);
  int *links = randomArray<int>(kTableSize, [](auto &g) { return g() % kTableSize; });
  measure("direct", n, [&](double *out) { chain<SIZE><<<(n + 127) / 128, 128>>>(in, links, out, n); });
  measure("macro", n, [&](double *out) { launchByMacro(in, links, out, n); });
  measure("address", n, [&](double *out) { launchByAddress(in, links, out, n); });
  measure("library", n, [&](double *out) { startWave(in, out, n); });
}

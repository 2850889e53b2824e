// Heavy enough to split with no marker and no option.
#include "routines.cuh"

template <int N> __global__ void chain(const double *in, const int *links, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double located = follow(links, (i / 32) % kTableSize, 24);
  double solved = solve<N>(0.5 * (located + in[i]), 4);
  double refined = follow(links, scramble(i / 32) % kTableSize, 24);
  out[i] = solved + refined;
}

int main() { chain<10><<<4096, 128>>>(nullptr, nullptr, nullptr, 0); }

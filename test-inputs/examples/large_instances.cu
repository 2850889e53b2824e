// Three instances with long code. With WAITS, none can be split.
#include "../workloads/routines.cuh"

template <int Salt> __global__ void churn(const int *links, double *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef WAITS
  while (*(const volatile int *)links == 0) {
  }
#endif
  double located = follow(links, (i / 32) % kTableSize, 200);
  double solved = solve<10>(located + Salt, 4);
  unsigned bits = solved;
#pragma unroll
  for (int k = 0; k < 4000; ++k)
    bits = (bits ^ (bits >> 7)) * (2 * k + Salt);
  out[i] = solved + bits;
}

void start(const int *links, double *out, int blocks) {
  churn<1><<<blocks, 128>>>(links, out);
  churn<3><<<blocks, 128>>>(links, out);
  churn<5><<<blocks, 128>>>(links, out);
}

// A kernel whose name and strings depend on the path of its file.
#include <cassert>
#include <vendor.cuh>

#ifndef STEPS
#define STEPS 2
#endif

__device__ int afar(int value);

namespace {
template <class T> __global__ void watched(T *out, int n) {
  int at = atomicAdd(out + 64, 1);
  assert(n > 0);
  // ksplit: cut
  for (int step = 0; step < STEPS; ++step)
    out[at + step] = vendorBias();
#ifdef __CUDACC_RDC__
  out[0] = afar(at);
#endif
}
} // namespace

__global__ void bystander(int *out) { out[0] = 333333; }

void run(int *out) { watched<<<1, 32>>>(out, 1); }

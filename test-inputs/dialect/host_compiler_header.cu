// Only the host compiler has this header.
#include <omp.h>
__global__ void kernel(float *out) {
  float x = sinf(out[threadIdx.x]);
  // ksplit: cut
  out[threadIdx.x] = expf(x);
}
void launch(float *out) { kernel<<<1, 32>>>(out); }

// Kernels whose callees are in the other files of this folder.
#include "../cuts/include/data.cuh"
#include "geometry.cuh"

static const double kScale = 100;

__global__ void respond(const double *in, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = kScale * response(in[i]);
}

__device__ double reach(double x) { return length(geometry::Point{x, 1 - x}); }

__global__ void steer(const double *in, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  geometry::Point heading = geometry::shortened({in[i], out[i]});
  out[i] = heading.x * reach(heading.y) + response(in[i]);
}

int main(int count, char **words) {
  int n = count > 1 ? atoi(words[1]) : kCount;
  int blocks = (n + kBlock - 1) / kBlock;
  respond<<<blocks, kBlock>>>(reals(n), reals(n), n);
  steer<<<blocks, kBlock>>>(reals(n), reals(n), n);
  return finish();
}

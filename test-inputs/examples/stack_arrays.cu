// Kernels with arrays on their stacks, which small edits may take away.
#include <cstdio>

// The last loop is too long for nvcc to unroll it by itself.
template <int Count> __device__ void sweepLevels(const double *in, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double levels[Count];
#pragma unroll
  for (int k = 0; k < Count; ++k)
    levels[k] = in[i + k * n];
  double x = 0;
  for (int k = 0; k < Count; ++k) {
    x += levels[k];
#pragma unroll
    for (int step = 0; step < 60; ++step)
      x = x * x + 0.25 - x;
    out[i + k * n] = x;
  }
}

// Its shared memory limits its occupancy, so it has registers to spare.
__global__ void tiled(const double *in, double *out, int n) {
  __shared__ double tile[6000];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  sweepLevels<48>(in, out, n + (tile[threadIdx.x ^ 1] > 9));
}

// In registers, the array would cost occupancy.
__global__ void untiled(const double *in, double *out, int n) { sweepLevels<48>(in, out, n); }

struct Curve {
  __device__ float between(int index) const {
    float points[12] = {1, 2, 4, 7, 9, 12, 13, 15, 19, 20, 22, 29};
    return points[index] + points[index + 1];
  }
};

__global__ void inMember(const int *in, float *out) { out[threadIdx.x] = Curve().between(in[threadIdx.x]); }

int main() {
  float *data = nullptr;
  cudaMalloc(&data, 1 << 24);
  cudaMemset(data, 0, 1 << 24);
  tiled<<<4, 128>>>((double *)data, (double *)data + (1 << 20), 512);
  untiled<<<4, 128>>>((double *)data, (double *)data + (1 << 20), 512);
  inMember<<<1, 32>>>((int *)data + (1 << 19), data);
  printf("%s\n", cudaGetErrorString(cudaDeviceSynchronize()));
}

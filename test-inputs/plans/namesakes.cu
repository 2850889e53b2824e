// The user's own blockDim and gridDim, in stages that stand in for CUDA's.
#include "../cuts/include/data.cuh"

__global__ void local(double *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int blockDim = 7, gridDim = 3, blockIdx = i / 2;
  if (i < kCount)
    out[i] += blockDim * blockIdx + gridDim;
}

__global__ void parameters(double *out, dim3 blockDim, dim3 gridDim) {
  int i = blockIdx.x * kBlock + threadIdx.x;
  if (i < kCount && out[i] > 0.5)
    out[i] = out[i] * blockDim.x + gridDim.x;
}

template <int blockDim> __global__ void constant(double *out) {
  int i = blockIdx.x * kBlock + threadIdx.x;
  if (i < kCount)
    out[i] += blockDim;
}

__device__ void scale(double &value) {
  value += 1;
  value *= blockDim.x + blockIdx.x;
}

// Expanded here, the callee must still find CUDA's, also in a batch.
__global__ void caller(double *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  dim3 blockDim(3), blockIdx(5);
  if (i < kCount)
    scale(out[i]);
}

int main() {
  caller<<<kGrid, kBlock>>>(reals());
  local<<<kGrid, kBlock>>>(reals());
  parameters<<<kGrid, kBlock>>>(reals(), dim3(5), dim3(11));
  constant<9><<<kGrid, kBlock>>>(reals());
  return finish();
}

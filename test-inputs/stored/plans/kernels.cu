// A kernel for each schedule, with library calls, intrinsics and assembly, whose
// fingerprints must not change.
#include <algorithm>
#include <cmath>
#include <cstdint>

template <int N> __device__ inline double iterate(double seed) {
  double m[N * N], sum = 0;
#pragma unroll
  for (int cell = 0; cell < N * N; ++cell)
    m[cell] = seed * (cell + 2);
#pragma unroll 1
  for (int sweep = 0; sweep < 4; ++sweep)
#pragma unroll
    for (int cell = 0; cell < N * N; ++cell)
      sum += m[cell] = 0.5 * m[cell] + 0.25 * m[(cell + N + 1) % (N * N)];
  return sum;
}

template <int N> __global__ void chained(const double *in, double *out, size_t n) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double first = iterate<N>(std::sqrt(__ldg(in + i)));
  out[i] = fmax(first, exp(iterate<3>(first)));
}

__global__ void queued(double *out, uint32_t *count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double value = out[i];
  while (value > 1) {
    value = iterate<4>(value) / 1e3;
    atomicAdd(count, 1);
  }
  out[i] = value;
}

__global__ void dispatched(double *out, int mode) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double value = out[i];
  if (mode == 1)
    value = iterate<8>(value);
  out[i] = value + 1;
}

__global__ void decided(double *__restrict__ out, const int *__restrict__ mode) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double value = out[i];
  if (*mode == 1)
    value = iterate<8>(value);
  out[i] = value + 1;
}

__global__ void tiled(float2 *out) {
  __shared__ float tile[128];
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  tile[threadIdx.x] = __expf(out[threadIdx.x].x);
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 16; ++k)
    sum += tile[k] * __shfl_xor_sync(~0U, sum, 1);
  out[threadIdx.x] = make_float2(sum, lane);
}

__global__ void kept(double *out) {
  double first = iterate<3>(out[threadIdx.x]);
  out[threadIdx.x] = iterate<8>(first);
}

void run(double *in, double *out, uint32_t *count, int *mode, float2 *pairs) {
  chained<6><<<4096, 128>>>(in, out, 1000);
  queued<<<4096, 128>>>(out, count);
  dispatched<<<4096, 128>>>(out, 1);
  decided<<<4096, 128>>>(out, mode);
  tiled<<<1, 128>>>(pairs);
  kept<<<1, 128>>>(out);
}

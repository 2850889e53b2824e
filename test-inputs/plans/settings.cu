// Kernels for each setting of settings.yaml.
#include <cstdio>

template <int N> __device__ double mix(double seed, const double *table) {
  double values[N];
#pragma unroll
  for (int k = 0; k < N; ++k)
    values[k] = seed * table[k % 7] + k;
#pragma unroll 1
  for (int round = 0; round < 3; ++round)
#pragma unroll
    for (int k = 0; k < N; ++k)
      values[k] += 0.01 * values[(k + 5) % N] * values[(k + 11) % N];
  double sum = 0;
#pragma unroll
  for (int k = 0; k < N; ++k)
    sum += 1 / values[k];
  return sum;
}

__device__ void halve(double &value) { value /= 2; }

__global__ void outlined(const double *table, double *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double first = 1 + mix<40>(i * 1e-3, table), second = 3;
  if (i % 3 == 0)
    halve(first);
  out[i] = first + second * mix<40>(threadIdx.x * 1e-2, table);
}

__global__ void chained(const double *table, double *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double first = mix<60>(out[i], table);
  out[i] = first + mix<10>(first, table);
}

__global__ void dispatched(int mode, const double *table, double *out) {
  int i = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
  if (mode == 0)
    out[i] += threadIdx.x;
  else
    out[i] = mix<100>(out[i], table);
}

int main() {
  const double numbers[7] = {1, 2, 3, 4, 5, 6, 7};
  double *table, *out, results[240];
  cudaMalloc(&table, sizeof numbers);
  cudaMalloc(&out, sizeof results);
  cudaMemcpy(table, numbers, sizeof numbers, cudaMemcpyHostToDevice);
  outlined<<<6, 40>>>(table, out);
  chained<<<6, 40>>>(table, out);
  dispatched<<<dim3(3, 2), 40>>>(0, table, out);
  cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost);
  std::printf("%a %a\n", results[0], results[239]);
}

// The two arrays are indexed by a run-time count, so they live on the stack; the registers go to the unrolled filter.
#include <cuda_runtime.h>

__device__ float smooth(const float *signal, int i, int n) {
  float window[64];
#pragma unroll
  for (int k = 0; k < 64; ++k)
    window[k] = signal[(i + k * 97) % n];
#pragma unroll 1
  for (int pass = 0; pass < 3; ++pass)
#pragma unroll
    for (int k = 0; k < 64; ++k)
      window[k] = 0.5f * window[k] + window[(k + 9) % 64] * window[(k + 23) % 64];
  float sum = 0;
#pragma unroll
  for (int k = 0; k < 64; ++k)
    sum += window[k];
  return sum;
}

__device__ void layer(int width, const float *weights, const float *input, float *slope) {
  for (int unit = 0; unit < 8; ++unit) {
    float sum = 0;
    for (int d = 0; d < width; ++d)
      sum += weights[unit * width + d] * input[d];
    for (int d = 0; d < width; ++d)
      slope[d] += sum * weights[unit * width + d];
  }
}

__global__ void infer(int width, const float *weights, const float *signal, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float level = smooth(signal, i, n);
  float input[100] = {0}, slope[100] = {0};
  for (int d = 0; d < width; ++d)
    input[d] = level * d;
  layer(width, weights, input, slope);
  for (int d = 0; d < width; ++d)
    out[d * n + i] = slope[d];
}

int main() {
  const int n = 1 << 19, width = 30;
  float *weights, *signal, *out;
  cudaMalloc(&weights, 8 * width * sizeof(float));
  cudaMalloc(&signal, n * sizeof(float));
  cudaMalloc(&out, width * n * sizeof(float));
  cudaMemset(weights, 0, 8 * width * sizeof(float));
  cudaMemset(signal, 0, n * sizeof(float));
  infer<<<n / 128, 128>>>(width, weights, signal, out, n);
  return cudaDeviceSynchronize() != cudaSuccess;
}

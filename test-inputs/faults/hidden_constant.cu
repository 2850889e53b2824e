// One arm of a callee gives the caller's `angle` a constant, and the callee has an `angle` of its own.
// Right: the stage hides the caller's from the compiler, so the sine is the GPU's and not the compiler's.
#include <cstdio>

constexpr float kSteep = 100000.25f;

__device__ void limit(float *turn, float *memory) {
  float angle = memory[1];
  if (angle > 0) {
    memory[2] = angle;
    // ksplit: cut
    *turn = kSteep;
  }
  memory[3] = angle;
}

__global__ void steer(float *memory) {
  float angle = memory[0];
  limit(&angle, memory);
  memory[4] = __sinf(angle);
}

__global__ void reference(float *memory) { memory[6] = __sinf(memory[5]); }

int main() {
  float values[7] = {0, 1, 0, 0, 0, kSteep, 0}, *memory;
  cudaMalloc(&memory, sizeof values);
  cudaMemcpy(memory, values, sizeof values, cudaMemcpyHostToDevice);
  steer<<<1, 1>>>(memory);
  reference<<<1, 1>>>(memory);
  cudaMemcpy(values, memory, sizeof values, cudaMemcpyDeviceToHost);
  std::printf("got %a, want %a\n", values[4], values[6]);
  return values[4] != values[6];
}

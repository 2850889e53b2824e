#include "scale.cuh"

#define START(kernel, ...) kernel<<<1, 32>>>(__VA_ARGS__)

int main() {
  float *data = nullptr;
  cudaMalloc(&data, 128);
  scale<<<1, 32>>>(data, 32);
  raise<3><<<1, 32>>>(data);
  START(scale, data, 32, 3.0f);
}

#include "../ksplit_runtime/ksplit.cuh"
#include "scale.cuh"

#define START(kernel, ...) kernel<<<1, 32>>>(__VA_ARGS__)

int main() {
  float *data = nullptr;
  cudaMalloc(&data, 128);
  scale_split(ksplit::launch(1, 32), data, 32);
  raise_split<3>(ksplit::launch(1, 32), data);
  START(KSPLIT_THROUGH(scale_split), data, 32, 3.0f);
}

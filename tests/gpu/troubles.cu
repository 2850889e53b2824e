// Goes wrong in the way that its argument names, always on the host.
#include <cstdlib>
#include <string>
#include <unistd.h>

__global__ void turn(float *data, const float *extra, bool usesExtra) {
  float old = data[threadIdx.x];
  data[threadIdx.x] = 1;
  // ksplit: cut
  data[threadIdx.x] += cosf(old) + (usesExtra ? *extra : 0);
}

int main(int, char **arguments) {
  std::string trouble = arguments[1];
  float pageable = 0;
  float *data = nullptr;
  cudaMalloc(&data, 32 * sizeof *data);
  cudaMemset(data, 0, 32 * sizeof *data);
  if (trouble == "crash")
    abort();
  if (trouble == "hang")
    sleep(300);
  if (trouble != "idle")
    turn<<<1, 32>>>(data, trouble == "unseen" ? &pageable : data, false);
  return cudaDeviceSynchronize();
}

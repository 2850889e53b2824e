// Prints the host's microseconds for one launch, at a size where a wrapper runs the original at once, and at
// one where it first makes all its checks. The heavy arm is selected, but no thread has work.
#include "../workloads/harness.cuh"
#include "../workloads/routines.cuh"
#include <chrono>

__global__ void idle(int mode, double *values, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  if (mode == 0)
    values[i] = 2 * values[i] + 1;
  else
    values[i] = solve<10>(values[i], 4);
}

int main(int argc, char **) {
  constexpr int kBurst = 100;
  for (int blocks : {1, 32768}) {
    std::vector<double> times(41);
    for (double &time : times) {
      auto start = std::chrono::steady_clock::now();
      for (int launch = 0; launch < kBurst; ++launch)
        idle<<<blocks, 128>>>(argc, nullptr, 0);
      time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / kBurst;
      CHECK(cudaDeviceSynchronize());
    }
    std::sort(times.begin(), times.end());
    std::printf("%s %.3f 0\n", blocks == 1 ? "small" : "large", times[times.size() / 2]);
  }
}

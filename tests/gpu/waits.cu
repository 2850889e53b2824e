// A kernel waits for the host while `turn` is launched: "first" at its first
// launch, and "later" at its second. No wait lasts over 5 s.
#include <string>

__device__ volatile int *released;

__device__ unsigned long long nanoseconds() {
  unsigned long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__device__ int waitForHost() {
  unsigned long long start = nanoseconds();
  while (!*released && nanoseconds() - start < 5000000000ULL)
    __nanosleep(100000);
  return 1;
}

__global__ void persist() { waitForHost(); }

__global__ void turn(int *data) {
  data[threadIdx.x] += 1;
  // ksplit: cut
  data[threadIdx.x] *= 7001;
}

int main(int count, char **arguments) {
  std::string when = count > 1 ? arguments[1] : "";
  int *data = nullptr;
  int *flag = nullptr;
  cudaMalloc(&data, 32 * sizeof *data);
  cudaMemset(data, 0, 32 * sizeof *data);
  cudaMallocHost(&flag, sizeof *flag);
  *flag = 0;
  cudaMemcpyToSymbol(released, &flag, sizeof flag);
  cudaStream_t beside;
  cudaStreamCreateWithFlags(&beside, cudaStreamNonBlocking);
  if (when == "later")
    turn<<<1, 32>>>(data);
  cudaDeviceSynchronize();
  if (!when.empty())
    persist<<<1, 1, 0, beside>>>();
  turn<<<1, 32>>>(data);
  *static_cast<volatile int *>(flag) = 1;
  return cudaDeviceSynchronize();
}

// More than 2^31 threads, through queues and through a loop of launches. Prints
// a checksum, and the MiB of device memory that the launches took.
#include <cstdint>
#include <cstdio>

constexpr int kSums = 1 << 16;

__device__ uint64_t mix(uint64_t x) {
  x = (x ^ x >> 31) * 0x9e3779b97f4a7c15;
  return x ^ x >> 29;
}

__global__ void queued(unsigned long long *sums) {
  uint64_t i = (uint64_t(blockIdx.y) * gridDim.x + blockIdx.x) * blockDim.x +
               threadIdx.x;
  uint64_t x = mix(i + 1);
  while (x % 4 == 0 && x != 0) {
    atomicAdd(sums + i % kSums, x);
    // ksplit: cut
    x = mix(x + i);
  }
  atomicAdd(sums + i % kSums, x * i);
}

__global__ void counted(unsigned long long *sums, int steps) {
  uint64_t i = uint64_t(blockIdx.x) * blockDim.x + threadIdx.x;
  uint64_t x = i;
  for (int step = 0; step < steps; ++step) {
    atomicAdd(sums + i % kSums, x = mix(x));
    // ksplit: cut
    x += i;
  }
}

int main() {
  unsigned long long *sums = nullptr;
  cudaMalloc(&sums, kSums * sizeof *sums);
  cudaMemset(sums, 0, kSums * sizeof *sums);
  size_t before = 0, after = 0, total = 0;
  cudaMemGetInfo(&before, &total);
  queued<<<dim3(4100, 4100), 256>>>(sums);
  counted<<<9000000, 256>>>(sums, 2);
  static unsigned long long host[kSums];
  if (cudaMemcpy(host, sums, sizeof host, cudaMemcpyDeviceToHost) !=
      cudaSuccess)
    return 1;
  cudaMemGetInfo(&after, &total);
  unsigned long long checksum = 0;
  for (unsigned long long each : host)
    checksum = checksum * 31 + each;
  printf("%llx\n%zu\n", checksum, (before - after) >> 20);
}

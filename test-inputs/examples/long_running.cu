// Kernels that run for as long as you ask, and so into a display's watchdog.
// The argument scales their work: at 1000000, each takes seconds on an H100.
#include <chrono>
#include <cstdio>
#include <cstdlib>

__device__ unsigned next(unsigned &state) {
  state = state * 747796405u + 2891336453u;
  unsigned word = (state >> ((state >> 28) + 4) ^ state) * 277803737u;
  return word >> 22 ^ word;
}

// Monte Carlo, summed with atomics. The host can count its iterations.
__global__ void darts(unsigned long long *hits, int batches, int throws) {
  unsigned state = blockIdx.x * blockDim.x + threadIdx.x;
  for (int batch = 0; batch < batches; ++batch) {
    unsigned inside = 0;
    for (int k = 0; k < throws; ++k) {
      float x = next(state) * 0x1p-32f, y = next(state) * 0x1p-32f;
      inside += fmaf(x, x, y * y) < 1;
    }
    atomicAdd(hits, (unsigned long long)inside);
  }
}

// One thread, and a loop that ends when the data says so.
__global__ void search(unsigned long long *result, unsigned long long wanted) {
  unsigned state = 1;
  unsigned long long tries = 0, found = 0;
  while (found < wanted) {
    ++tries;
    found += next(state) % 128 == 0;
  }
  *result = tries;
}

// A barrier in the loop, and shared memory that lives through it.
__global__ void diffuse(float *rows, int steps) {
  __shared__ float row[64];
  int t = threadIdx.x;
  row[t] = float(t * t % 17 + blockIdx.x);
  for (int step = 0; step < steps; ++step) {
    __syncthreads();
    float sum = row[(t + 63) % 64] + row[(t + 1) % 64];
    __syncthreads();
    row[t] = 0.5f * sum;
  }
  rows[blockIdx.x * 64 + t] = row[t];
}

template <class Launch> void timed(const char *name, Launch launch) {
  auto start = std::chrono::steady_clock::now();
  launch();
  cudaDeviceSynchronize();
  std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  fprintf(stderr, "%s: %.3f s\n", name, taken.count());
}

int main(int argc, char **argv) {
  int scale = argc > 1 ? atoi(argv[1]) : 20;
  int blocks = scale < 1000 ? 5 : 2112;
  unsigned long long *counts = nullptr, found[2] = {};
  float *rows = nullptr, first = 0;
  cudaMalloc(&counts, sizeof found);
  cudaMalloc(&rows, 5 * 64 * sizeof *rows);
  cudaMemset(counts, 0, sizeof found);
  timed("darts", [&] { darts<<<blocks, 256>>>(counts, 10, scale); });
  timed("search", [&] { search<<<1, 1>>>(counts + 1, scale); });
  timed("diffuse", [&] { diffuse<<<5, 64>>>(rows, 10 * scale); });
  if (cudaGetLastError() || cudaMemcpy(found, counts, sizeof found, cudaMemcpyDeviceToHost))
    return 1;
  cudaMemcpy(&first, rows, sizeof first, cudaMemcpyDeviceToHost);
  printf("%llu hits, %llu tries, %.9g\n", found[0], found[1], first);
}

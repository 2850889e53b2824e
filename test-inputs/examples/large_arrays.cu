// C code that keeps its work arrays on the stack. One thread with 64 KB makes
// the driver reserve gigabytes, and 560 KB does not launch. The results are
// checked against the same functions on the host.
#include <cstdio>
#include <cstdlib>

__host__ __device__ inline int countPrimes(int limit) {
  int isComposite[16384] = {0};
  int count = 0;
  for (int k = 2; k < limit; ++k) {
    if (isComposite[k])
      continue;
    ++count;
    for (int multiple = 2 * k; multiple < limit; multiple += k)
      isComposite[multiple] = 1;
  }
  return count;
}

__host__ __device__ inline void addRow(const unsigned *above, unsigned *row, int length, unsigned salt) {
  row[0] = salt;
  for (int k = 1; k < length; ++k)
    row[k] = above[k] + 3 * row[k - 1];
}

__host__ __device__ inline unsigned countPaths(int rows, unsigned salt) {
  unsigned table[350][400];
  unsigned weights[40][20];
  for (int k = 0; k < 800; ++k)
    weights[k / 20][k % 20] = table[0][k % 400] = k * salt;
  for (int row = 1; row < rows; ++row)
    addRow(table[row - 1], table[row], 400, weights[(row * salt) % 40][row % 20]);
  unsigned sum = 0;
  for (int row = rows - 1; row >= 0; --row)
    sum = sum * 31 + table[row][sum % 400];
  return sum;
}

__global__ void primes(unsigned *out, int limit) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = countPrimes(limit - 97 * i);
}

__global__ void paths(unsigned *out, int rows) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = countPaths(rows, i + 1);
}

int main(int argc, char **argv) {
  constexpr int kThreads = 24;
  bool onlyPrimes = argc > 1;
  unsigned *out = nullptr, found[2 * kThreads] = {};
  cudaMalloc(&out, sizeof found);
  cudaMemset(out, 0, sizeof found);
  size_t before = 0, after = 0, total = 0;
  cudaMemGetInfo(&before, &total);
  primes<<<4, kThreads / 4>>>(out, 16384);
  if (!onlyPrimes)
    paths<<<4, kThreads / 4>>>(out + kThreads, 350);
  if (cudaError_t status = cudaGetLastError()) {
    printf("%s\n", cudaGetErrorString(status));
    return 1;
  }
  cudaMemcpy(found, out, sizeof found, cudaMemcpyDeviceToHost);
  cudaMemGetInfo(&after, &total);
  int wrong = 0;
  for (int i = 0; i < kThreads; ++i)
    wrong += found[i] != unsigned(countPrimes(16384 - 97 * i)) ||
             (!onlyPrimes && found[kThreads + i] != countPaths(350, i + 1));
  printf("%d wrong, %zu MiB taken\n", wrong, (before - after) >> 20);
  return wrong != 0;
}

// Cuts in loops whose length the host knows, which become loops of launches.
#include "include/data.cuh"

#define FOR_EACH_INDEX(i, n) \
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += blockDim.x * gridDim.x)

struct Settings {
  int steps;
  double rate;
};

__device__ double settle(double &x, int step) {
  double old = x;
  x = sqrt(x + step);
  // ksplit: cut
  return old * x;
}

__global__ void timeSteps(double *a, Settings settings, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  const double start = a[i];
  double x = start, sum = 0;
  for (int step = 0; step < settings.steps; ++step) {
    a[i] += settings.rate * x;
    // ksplit: cut
    sum += settle(x, step);
    if (step % 2)
      continue;
    // ksplit: cut
    x += a[i] * start;
  }
  a[i] = sum + x;
}

__global__ void gridStride(const double *in, double *out, size_t n) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
    double x = sqrt(in[i] + 2) / (in[i] + 3);
    // ksplit: cut
    out[i] += x * i;
  }
}

__global__ void gridStrideSum(const double *in, double *sums, int n) {
  const int stride = blockDim.x * gridDim.x;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double sum = 0;
  while (i < n) {
    sum = 0.5 * sum + sqrt(in[i]);
    // ksplit: cut
    sum *= in[i] + 1;
    i += stride;
  }
  sums[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__global__ void headerFromMacro(int *a, int n) {
  FOR_EACH_INDEX(i, n) {
    int old = atomicAdd(a + i, i);
    // ksplit: cut
    a[i] ^= old;
  }
}

__global__ void nested(int *a, int rows, int columns, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    int row, total = 0;
    int history[4] = {1, 2, 3, 4};
    int *last = history;
    for (row = rows / 2; row >= 0; row--) {
      for (int column = i * 3, seen = row; column < i * 3 + columns; column = column + 2) {
        *last += a[i]++ + seen++;
        // ksplit: cut
        last = history + (column + *last) % 4;
      }
      total += *last;
      // ksplit: cut
      a[i] += total;
    }
    // ksplit: cut
    a[i] += history[total % 4] + row;
  }
}

__global__ void lengthFromTheIndex(int *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  for (unsigned k = 0; k <= threadIdx.x; k += 16)
    if (a[i]++ % 3) {
      int old = a[i];
      a[i] += k;
      // ksplit: cut
      a[i] += old;
    } else {
      // ksplit: cut
      a[i] += 2;
    }
}

__global__ void shuffles(int *a, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int x = a[i];
  for (int step = 0; step < steps; ++step) {
    x += __shfl_xor_sync(~0u, x, 1);
    if (x % 3 == 0) {
      a[i] += x;
      // ksplit: cut
      x += a[i] % 7;
    }
  }
  a[i] += __shfl_xor_sync(~0u, x, 2);
}

__global__ void betweenIterations(int *a, unsigned steps, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n || steps == 0)
    return;
  for (unsigned step = 0; step < steps - 1; ++step) {
    a[i] = a[i] * 3 + step;
    // ksplit: cut
  }
}

int main() {
  for (unsigned steps : {0, 4})
    betweenIterations<<<kGrid, kBlock>>>(integers(), steps, kCount);
  for (int steps : {0, 1, 5})
    timeSteps<<<kGrid, kBlock>>>(reals(), Settings{steps, 0.25}, kCount);
  gridStride<<<3, 32>>>(reals(), reals(), kCount);
  gridStrideSum<<<2, 48>>>(reals(), reals(), kCount);
  headerFromMacro<<<4, 32>>>(integers(), kCount);
  nested<<<kGrid, kBlock>>>(integers(), 5, 5, kCount);
  lengthFromTheIndex<<<kGrid, kBlock>>>(integers(), kCount);
  shuffles<<<4, kBlock>>>(integers(), 4);
  return finish();
}

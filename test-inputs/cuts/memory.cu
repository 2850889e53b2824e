// Loads that may be done again only if nothing has written there since.
#include "include/data.cuh"

__global__ void mayAlias(const double *in, double *out, double *last, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = in[i];
  out[i] = x * 2;
  // ksplit: cut
  last[i] += x;
}

// With a stride of zero the rows are one.
__global__ void rows(double *table, int stride, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    double first = table[i], second = table[stride + i], third = table[2 * stride + i];
    table[i] = first + second;
    // ksplit: cut
    table[stride + i] = second * third;
    // ksplit: cut
    table[2 * stride + i] = third - first;
  }
}

// The load must not sink below the store that follows the cut.
__global__ void storedLater(double *a, double *b, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double grown = exp(a[i]);
  // ksplit: cut
  b[i] = 0.5;
  // ksplit: cut
  a[i] += grown;
}

__device__ void clear(unsigned char *bytes) { bytes[1] = 0; }

__global__ void indirect(int *pairs, const int *which, int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int first = pairs[2 * i], second = pairs[2 * i + 1];
  pairs[2 * i + which[i] % 2] += 1;
  int mine = out[i];
  clear(reinterpret_cast<unsigned char *>(out + i));
  // ksplit: cut
  out[i] += first * 1000 + second + mine;
}

__device__ double history[kCount];

__global__ void variable(double *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double previous = history[i];
  history[i] = a[i];
  // ksplit: cut
  a[i] += previous * 3;
}

// The guard is all that keeps this load in bounds.
__global__ void guardedLoad(const double *optional, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double x = 1;
  if (optional && i < n)
    x = optional[i];
  double old = i < n ? out[i]++ : 0;
  // ksplit: cut
  if (i < n)
    out[i] += x * old;
}

int main() {
  double *a = reals(), *b = reals(), *table = reals(3 * kCount);
  int *pairs = integers(2 * kCount), *which = integers();
  mayAlias<<<kGrid, kBlock>>>(a, b, table, kCount);
  mayAlias<<<kGrid, kBlock>>>(a, a, b, kCount);
  mayAlias<<<kGrid, kBlock>>>(table, table + kCount, table + kCount, kCount);
  rows<<<kGrid, kBlock>>>(table, kCount, kCount);
  rows<<<kGrid, kBlock>>>(table, 0, kCount);
  rows<<<kGrid, kBlock>>>(table + 2 * kCount, -kCount, kCount);
  storedLater<<<kGrid, kBlock>>>(a, reals(), kCount);
  double *both = reals();
  storedLater<<<kGrid, kBlock>>>(both, both, kCount);
  indirect<<<kGrid, kBlock>>>(pairs, which, integers(), kCount);
  variable<<<kGrid, kBlock>>>(b, kCount);
  variable<<<kGrid, kBlock>>>(b, kCount);
  guardedLoad<<<kGrid, kBlock>>>(a, b, kCount);
  guardedLoad<<<kGrid, kBlock>>>(nullptr, b, kCount);
  return finish();
}

// A callee with a cut, called from within an expression.
#include "include/data.cuh"

__device__ double step(double *cell) {
  double old = *cell;
  *cell = old * 0.5 + 0.125;
  // ksplit: cut
  return old + *cell;
}

__device__ double mix(double x, double y) { return x * 3 - y; }

__device__ double &larger(double &x, double &y) {
  bool first = x > y;
  x += 0.01;
  // ksplit: cut
  return first ? x : y;
}

struct Pair {
  double low, high;
};

__device__ Pair widen(Pair range, double *cell) {
  range.low -= *cell;
  *cell += 1;
  // ksplit: cut
  return {range.low, range.high + *cell};
}

struct Signed {
  double value;
  __device__ Signed(double &variable) : value(-variable) {}
  __device__ Signed(const double &temporary) : value(temporary) {}
};

struct Taken {
  double value;
  Taken() = default;
  Taken(const Taken &) = default;
  template <class Other> __device__ Taken(Other &lent) : value(-1) {}
  __device__ Taken(Pair &&given) : value(given.low) {}
};

__device__ Taken take(Taken &other, double *cell) {
  Pair local = {*cell, 1};
  *cell += 1;
  // ksplit: cut
  if (*cell > 1.5)
    return other;
  return local;
}

__global__ void conversions(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  Taken other;
  other.value = 7;
  out[i] = take(other, a + i).value;
}

__device__ int next(int &counter, double *cell) {
  *cell += ++counter;
  // ksplit: cut
  return counter * 3;
}

__global__ void intrinsics(double *a, int *counts, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, counter = i % 5;
  atomicAdd(counts + i % 7, next(counter, a + i));
  a[i] += __shfl_xor_sync(~0u, next(counter, a + i), 1);
}

__global__ void operands(double *a, double *b, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = 1 + 2 * step(a + i), y = x + 1;
  out[i] += mix(step(a + i), y) / step(b + i);
  out[i] += Signed(step(b + i)).value;
}

__global__ void conditions(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  if (step(a + i) > 0.8)
    out[i] = -out[i];
  else if (step(a + i) > 0.5)
    out[i] += 4;
  switch (int(step(a + i) * 10) % 2) {
  case 0:
    out[i] *= 2;
  }
}

__global__ void results(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = a[i], y = out[i];
  larger(x, y) += 10;
  const Pair range = widen({x, y}, a + i);
  out[i] = range.high * widen(range, a + i).low + x;
}

int main() {
  double *a = reals(), *b = reals();
  operands<<<kGrid, kBlock>>>(a, b, reals(), kCount);
  conditions<<<kGrid, kBlock>>>(b, reals(), kCount);
  results<<<kGrid, kBlock>>>(a, reals(), kCount);
  conversions<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  intrinsics<<<kGrid, kBlock>>>(reals(kGrid * kBlock), integers(), kCount);
  return finish();
}

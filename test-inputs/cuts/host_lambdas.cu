// Kernels that take lambdas of the host, and other types with no name at the kernel.
// Splits: main::lambda1 main::lambda2 main::lambda4 mapped<1, Negate> Scale<3> mapped<3, main::lambda5>
#include "include/data.cuh"

template <class Map> __device__ double twice(Map map, double *cell) {
  double once = map(*cell);
  *cell = once;
  // ksplit: cut
  return map(once + 1);
}

template <int N, class Map> __global__ void mapped(double *a, Map map, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double old = a[i];
  a[i] = map(old) + N;
  // ksplit: cut
  a[i] += old + twice(map, a + i);
}

template <class... Steps> __global__ void inTurn(double *a, int n, Steps... steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double old = a[i];
  (steps(i), ...);
  // ksplit: cut
  a[i] += old;
}

struct Negate {
  __device__ double operator()(double x) const { return -x; }
};
template <int By> struct Scale {
  __device__ double operator()(double x) const { return x * By; }
};

int main() {
  double *a = reals(), *table = reals(), shift = 0.25;
  mapped<1><<<kGrid, kBlock>>>(a, [=] __device__(double x) { return x * table[3] + shift; }, kCount);
  auto squared = [] __host__ __device__(double x) { return x * x; };
  mapped<1><<<kGrid, kBlock>>>(reals(), squared, kCount);
  mapped<2><<<kGrid, kBlock>>>(reals(), squared, kCount);
  mapped<1><<<kGrid, kBlock>>>(reals(), Negate{}, kCount);
  mapped<1><<<kGrid, kBlock>>>(reals(), Scale<3>{}, kCount);
  inTurn<<<kGrid, kBlock>>>(a, kCount, [=] __device__(int i) { table[i] = shift; }, [=] __device__(int i) { table[i] += i; });
  // No stage can take this one's capture, so the cuts stand around its calls.
  mapped<3><<<kGrid, kBlock>>>(a, [by = shift * 2] __device__(double x) { return x + by; }, kCount);
  return finish();
}

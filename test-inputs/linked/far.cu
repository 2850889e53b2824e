#include "far.cuh"

__device__ double levels[512];

__device__ Tally::Tally(double start) : sum(start) {}
__device__ double &Tally::add(const double &more) { return sum += more; }

__device__ void raiseLevel(int i) { levels[i] += 1; }
__device__ void clear(double *element) { *element = 0; }

__device__ double *pick(double *first, double *second, int which) {
  if (which % 2)
    return first;
  return second;
}

__device__ double viaNear(double x) { return twice(x) + 1; }

template <int N> __device__ double power(double x) {
  double product = 1;
  for (int k = 0; k < N; ++k)
    product *= x;
  return product;
}
template __device__ double power<3>(double);

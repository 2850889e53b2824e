#pragma once

struct Tally {
  double sum;
  __device__ Tally(double start);
  __device__ double &add(const double &more);
};

extern __device__ double levels[512];

__device__ void raiseLevel(int i);
__device__ void clear(double *element);
__device__ double *pick(double *first, double *second, int which);
__device__ double twice(double x);
__device__ double viaNear(double x);
template <int N> __device__ double power(double x);

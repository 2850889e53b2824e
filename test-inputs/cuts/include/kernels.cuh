// A kernel and a callee that declarations.cu includes.
#pragma once

namespace physics {
constexpr double kRate = 0.25;
__device__ inline double damp(double x) { return x * kRate; }

namespace detail {
__device__ inline double relax(double *cell) {
  double old = *cell;
  *cell = damp(old);
  // ksplit: cut
  return damp(old) + kRate;
}
} // namespace detail

__global__ void included(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] += detail::relax(a + i);
}
} // namespace physics

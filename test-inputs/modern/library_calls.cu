// Thrust's kernels run a lambda and a functor of this file, and others are Thrust's own.
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/for_each.h>

template <int By> struct Scale {
  __device__ void operator()(double &x) const { x *= By; }
};

static void step(double *values, int n) {
  thrust::fill_n(thrust::device, values, n, 1.0);
  thrust::for_each_n(thrust::device, values, n, Scale<3>{});
  thrust::for_each_n(thrust::device, values, n, [=] __device__(double &x) {
    x += n;
    x = sin(x);
  });
}

void run(double *values) { step(values, 100); }

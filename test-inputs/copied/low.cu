#include <float.h>

extern "C" __host__ __device__ double series(double x, const double terms[], int count);

// Other files have these names too.
#define ROUNDS 3
static const double kScale = 1.5;

static __host__ __device__ double fitted(double x) {
  static const double terms[] = {0.5, -0.25, 0.125, 0.0625, -0.03, 0.01};
  return series(x, terms, sizeof terms / sizeof *terms);
}

__host__ __device__ double lowBand(double x) {
  for (int round = 0; round < ROUNDS && x > DBL_EPSILON; ++round)
    x = kScale * fitted(x);
  return x;
}

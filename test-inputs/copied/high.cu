#include <float.h>

extern "C" __host__ __device__ double series(double x, const double terms[], int count);

// Other files have these names too.
#define ROUNDS 2
static const double kScale = 0.75;

static __constant__ const double terms[] = {0.1, 0.7, -0.3, 0.2, 0.05};

static __device__ double fitted(double x) {
  return series(x, terms, sizeof terms / sizeof *terms);
}

__device__ double highBand(double x) {
  for (int round = 0; round < ROUNDS && x > DBL_EPSILON; ++round)
    x = kScale * fitted(x);
  return x;
}

extern __host__ __device__ double lowBand(double x);

__device__ double response(double x) {
  return x < 0.5 ? lowBand(x) : highBand(x) + lowBand(1 - x);
}

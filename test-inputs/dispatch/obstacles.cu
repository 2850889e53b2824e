// Heavy arms that get no variant, although all threads take them alike or none does.
#include "../workloads/routines.cuh"

__device__ double &own(double *data) { return data[blockIdx.x * blockDim.x + threadIdx.x]; }

__global__ void computed(double *data, double step, double limit) {
  if (step * 3 > limit)
    own(data) = solve<10>(own(data), 4);
}

__global__ void divided(double *data, int count, int every) {
  if (count % every == 0)
    own(data) = solve<10>(own(data), 4);
}

__global__ void reassigned(double *data, int mode) {
  bool solves = false;
  if (mode == 2)
    solves = true;
  if (solves)
    own(data) = solve<10>(own(data), 4);
}

__global__ void inLambda(double *data, int mode) {
  auto update = [=](double x) { return mode == 0 ? x + 1 : x; };
  auto refine = [=](double x) {
    if (mode == 0)
      return x;
    return solve<10>(x, 4);
  };
  own(data) = refine(update(own(data)));
}

__global__ void written(double *data, int *mode) {
  if (*mode == 1)
    own(data) = solve<10>(own(data), 4);
  mode[blockIdx.x * blockDim.x + threadIdx.x] = 0;
}

__global__ void perThread(double *data, double limit) {
  if (own(data) * 3 > limit)
    own(data) = solve<10>(own(data), 4);
}

constexpr bool kChecks = false;

__global__ void ruledOut(double *data, int mode) {
  double x = solve<10>(own(data), 4);
  if (mode == 1 && kChecks)
    x += solve<11>(x, 40);
  own(data) = x;
}

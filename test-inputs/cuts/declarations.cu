// The ways to declare a kernel: namespaces, overloads, linkage, defaults.
#include "include/data.cuh"
#include "include/kernels.cuh"

// The callee in namespace physics must not pick these up.
constexpr double kRate = 100;
__device__ double damp(double x) { return -x; }

__global__ void otherNamespace(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = damp(physics::detail::relax(a + i)) + kRate;
}

__global__ void overloaded(double *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double old = a[i]++;
  // ksplit: cut
  a[i] *= old;
}

__global__ void overloaded(int *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int old = a[i]--;
  // ksplit: cut
  a[i] ^= old * 5;
}

static __global__ void __launch_bounds__(kBlock) bounded(double *__restrict__ a, int, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double old = a[i]++;
  // ksplit: cut
  a[i] /= old + 3;
}

namespace {
struct Options {
  double weights[3];
};

__global__ void anonymous(double *a, const __grid_constant__ Options options) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= kCount)
    return;
  const double *weight = &options.weights[i % 3];
  double old = a[i]++;
  // ksplit: cut
  a[i] += old * *weight;
}
} // namespace

extern "C" __global__ void unmangled(int *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int old = a[i]++;
  // ksplit: cut
  a[i] += old % 7;
}

__global__ void declaredFirst(double *a, int n = kCount, double gain = 1.5);

int main() {
  double *a = reals(), *out = reals();
  int *keys = integers();
  physics::included<<<kGrid, kBlock>>>(a, out, kCount);
  {
    using namespace physics;
    included<<<kGrid, kBlock>>>(out, a, kCount);
  }
  otherNamespace<<<kGrid, kBlock>>>(a, reals(), kCount);
  overloaded<<<kGrid, kBlock>>>(a, kCount);
  ::overloaded<<<kGrid, kBlock>>>(keys, kCount);
  bounded<<<kGrid, kBlock>>>(a, 0, kCount);
  Options options{{1, 2, 3}};
  anonymous<<<kGrid, kBlock>>>(a, options);
  unmangled<<<kGrid, kBlock>>>(keys, kCount);
  declaredFirst<<<kGrid, kBlock>>>(a);
  declaredFirst<<<kGrid, kBlock>>>(out, 200, 3);
  return finish();
}

__global__ void declaredFirst(double *data, int count, double gain) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count)
    return;
  double old = data[i]++;
  // ksplit: cut
  data[i] += old * gain;
}

// Cuts inside device functions.
#include "include/data.cuh"

__device__ void kinds(double byValue, double &byReference, double *byPointer) {
  byValue += 1;
  byReference *= byValue;
  *byPointer += byReference;
  // ksplit: cut
  byReference += byValue;
  *byPointer -= 0.5 * byValue;
}

__global__ void parameters(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = a[i], y = 2, z = 3;
  kinds(x, y, &z);
  kinds(y, a[i], out + i);
  // Both name the same variable.
  kinds(z, z, &z);
  out[i] += x + y + z;
}

__device__ double ordered(double x, double y, int i) {
  double sum = x - 2 * y;
  // ksplit: cut
  return sum * x + i;
}

__global__ void collidingNames(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = a[i], y = out[i];
  a[i] = 0;
  double sum = ordered(y, x, i + 1);
  out[i] = sum + x - y + i;
}

__device__ float inner(float x, int *calls) {
  ++*calls;
  if (x < 0.1f)
    return -1;
  for (int k = 2; k < 5; ++k)
    if (int(x * 50) == k * k)
      return k;
  float root = sqrtf(x);
  // ksplit: cut
  if (root > 0.8f)
    return root;
  ++*calls;
  return root * x;
}

// Converts on the way in and on the way out.
__device__ int middle(double x, int *calls, int scale = 1000) {
  if (x > 0.95)
    return 7;
  return inner(x, calls) * scale;
}

__device__ void outer(const double &x, int *calls, double *result) {
  int whole = middle(x, calls);
  if (whole % 5 == 0)
    return;
  // ksplit: cut
  *result = whole + x;
}

__global__ void deep(const double *a, int *calls, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    outer(a[i] * 0.99, &calls[i], &out[i]);
    calls[i] += 100;
  }
}

__device__ double later(double *cell);

__global__ void definedLater(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = later(a + i);
}

// The kernel above cannot see these.
constexpr double kLate = 0.375;
__device__ double twice(double x) { return 2 * x; }

__device__ double later(double *cell) {
  double old = *cell;
  *cell = twice(old);
  // ksplit: cut
  return twice(old + kLate);
}

#define TRACE(where)

struct Accessors {
  static constexpr auto doubled = twice;
};

__device__ bool countAndGoOn(int *count, double x) {
  TRACE(__func__);
  TRACE(__LINE__);
  atomicMax(count, int(x * 100));
  return x < 4;
}

// The pointer is a constant, and the atomic does not decide the loop.
__global__ void knownCallees(double *a, int *count, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = sqrt(a[i]);
  // ksplit: cut
  while (true) {
    x = Accessors::doubled(x);
    if (!countAndGoOn(count, x))
      break;
  }
  a[i] = x;
}

int main() {
  double *a = reals(), *out = reals();
  int *calls = integers();
  parameters<<<kGrid, kBlock>>>(a, out, kCount);
  collidingNames<<<kGrid, kBlock>>>(a, reals(), kCount);
  deep<<<kGrid, kBlock>>>(reals(), calls, out, kCount);
  definedLater<<<kGrid, kBlock>>>(out, reals(), kCount);
  knownCallees<<<kGrid, kBlock>>>(reals(), integers(), kCount);
  return finish();
}

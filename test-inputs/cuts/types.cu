// Types whose names would find something else where a stage declares a variable.
#include "include/data.cuh"

using Count = int;
struct Ray {
  int steps;
};
template <class T> struct Held {
  T value;
};
namespace wide {
using Count = unsigned;
struct Ray {
  float steps;
};
} // namespace wide

__device__ double thirds(double *cell) {
  Count count = (*cell)++ - 500;
  Ray ray{count * 2}, *chosen = &ray;
  Held<Ray> held{{count + 1}};
  // ksplit: cut
  return count / 3 + chosen->steps / 3 + held.value.steps / 3;
}

template <class Count, class Ray>
__global__ void byParameters(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = thirds(a + i) + Count(i) + Ray{1}.steps;
}

__global__ void byAliases(double *a, double *out, int n) {
  using Count = unsigned;
  using wide::Ray;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = thirds(a + i) + Count(i) + Ray{1}.steps;
}

__global__ void byVariables(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double Count = out[i], Held = 2;
  out[i] = thirds(a + i) + Count * Held;
}

namespace wide {
__global__ void byNamespace(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = thirds(a + i);
}
} // namespace wide

__device__ Count counted(double *cell) { return (*cell)++ - 500; }

__global__ void byOwnBody(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  typedef unsigned Count;
  struct Ray {
    float steps;
  } near{float(a[i])}, far[2] = {{1}, {float(out[i]++)}};
  typedef struct Cell {
    double sum;
  } Cell;
  Cell cell{a[i]};
  ::Count count = counted(a + i);
  ::Ray outer{count};
  // ksplit: cut
  out[i] += count / 3 + outer.steps / 3 + near.steps / 3 + far[i % 2].steps +
            cell.sum + Count(i);
}

namespace {
using Count = float;
__global__ void anonymous(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  Count part = a[i]++ / 7;
  out[i] = thirds(a + i);
  out[i] += part;
}
} // namespace

namespace config {
using Real = float;
__device__ float2 operator*(float2 v, float k) { return {v.x / k, v.y / k}; }
} // namespace config
namespace library {
namespace config {
using Real = double;
__device__ float2 operator*(float2 v, float k) { return {v.x * k, v.y * k}; }
} // namespace config
namespace detail {
__device__ double twice(double x) { return 2 * x; }
} // namespace detail

__device__ double opened(double *cell) {
  using config::Real;
  using detail::twice;
  namespace inside = detail;
  float2 v{float((*cell)++), 1};
  // ksplit: cut
  using namespace config;
  Real third = Real(v.x) / 3;
  return (v * 3).x + twice(third) + inside::twice(*cell);
}
} // namespace library

__global__ void usingInCallee(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = library::opened(a + i);
}

enum class Mode { Plain, Scaled };
struct Clock {
  double time;
  __device__ Clock operator++(int) {
    Clock before = *this;
    time += 1;
    // ksplit: cut
    return before;
  }
};
__device__ double scaled(double *cell, Mode mode = Mode::Scaled,
                         float3 by = {1, 2, 3}, const float2 &shift = {4, 5},
                         const double *more = nullptr) {
  double old = (*cell)++;
  // ksplit: cut
  return (mode == Mode::Scaled ? old * by.y : old) + (more ? *more : shift.y);
}

__global__ void omittedArguments(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  Clock clock{scaled(a + i)};
  out[i] = clock.time;
  Clock before = clock++;
  out[i] += before.time * clock.time;
}

namespace {
enum Side { Left, Right };
}
template <Side Which> __device__ double leaning(double *cell) {
  double old = (*cell)++;
  // ksplit: cut
  return old + Which;
}
__device__ double leaningRight(double *cell) { return leaning<Right>(cell); }

template <Side Right, Side Other>
__global__ void enumerators(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = leaningRight(a + i) + 2 * Right + 4 * Other;
}

namespace {
struct Scale {
  static constexpr int factor = 3;
};
} // namespace

template <class Scale, class Ray>
__global__ void namesakes(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = leaningRight(a + i) * Scale::factor + sizeof(Ray);
}

int main() {
  namesakes<Scale, Held<Ray>><<<kGrid, kBlock>>>(reals(), reals(), kCount);
  namesakes<Scale, Ray><<<kGrid, kBlock>>>(reals(), reals(), kCount);
  enumerators<Left, Right><<<kGrid, kBlock>>>(reals(), reals(), kCount);
  byParameters<unsigned, wide::Ray><<<kGrid, kBlock>>>(reals(), reals(), kCount);
  byAliases<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  byVariables<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  wide::byNamespace<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  byOwnBody<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  anonymous<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  usingInCallee<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  omittedArguments<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  return finish();
}

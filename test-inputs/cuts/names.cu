// Names that would find something else in a stage than where they are written.
#include "include/data.cuh"

constexpr int kWeight = 3;
namespace metric {
constexpr double kUnit = 1;
struct Length {
  float value;
};
} // namespace metric
namespace imperial {
constexpr double kUnit = 0.3048;
}

__device__ double weigh(double *cell) {
  *cell += kWeight;
  // ksplit: cut
  return *cell * kWeight + metric::kUnit;
}

__global__ void hiddenByLocals(double *a, double *out, int n) {
  enum { kWeight = 7 };
  namespace metric = imperial;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = weigh(a + i) + kWeight * metric::kUnit;
}

__device__ double round3(double x) { return x + 3; }
template <class T> __device__ double size(T) { return 1; }

__device__ double early(double *cell) {
  float rough = *cell;
  *cell = 0;
  // ksplit: cut
  return round3(rough) + size(metric::Length{rough}) + sqrt(rough + 1.0);
}

namespace fast {
__device__ double round3(float x) { return x - 3; }
} // namespace fast
namespace metric {
__device__ double size(Length x) { return x.value; }
} // namespace metric

__global__ void usingInKernel(double *a, double *out, int n) {
  using namespace fast;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = early(a + i) + round3(1.0f);
}

namespace inner {
__device__ double sqrt(double x) { return x / 2; }
__global__ void ownLibraryName(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = early(a + i) + sqrt(i);
}
} // namespace inner

using namespace fast;
__global__ void usingBetween(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = early(a + i);
}

namespace wide {
using Real = double;
}
namespace solver {
using wide::Real;
__device__ double third(double *cell) {
  *cell += 1;
  // ksplit: cut
  Real part = *cell / 3;
  return part;
}
} // namespace solver
using Real = float;

__global__ void usedType(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = solver::third(a + i);
}

template <class T> struct Box {
  T held;
  __device__ Box(T held) : held(held) {}
  friend __device__ T unboxed(Box box) { return box.held; }
  __device__ double halve(double *cell) const {
    *cell += held;
    // ksplit: cut
    Box whole(7);
    return unboxed(whole) / 2 + *cell;
  }
};

__global__ void ownClassName(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = Box<double>(i).halve(a + i);
}

__device__ int category(int &&) { return 1; }
__device__ int category(const int &) { return 2; }
template <int N> __device__ double counted(double *cell) {
  *cell += N;
  // ksplit: cut
  decltype(N) more = N;
  return *cell + category(N) * 10 + category(*cell > 5 ? N : N) + ++more;
}

__global__ void valuesStayValues(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  out[i] = counted<5>(a + i);
}

struct Tally {
  double sum;
  __device__ void add(double *cell) {
    auto implied = [=](double x) { return sum + x; };
    sum += *cell;
    *cell = implied(1);
    // ksplit: cut
    auto named = [this](double x) { sum *= x; };
    auto both = [&, this] { sum += *cell; };
    named(3);
    both();
  }
};

__global__ void capturedThis(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  Tally tally{out[i]};
  tally.add(a + i);
  out[i] = tally.sum;
}

struct Point {
  double x;
};
__device__ Point operator+(Point p, Point q) { return {p.x + q.x}; }
__device__ Point operator*(Point p, double k) { return {p.x * k}; }
__device__ double blend(double *cell) {
  Point p{*cell};
  *cell = 0;
  // ksplit: cut
  return (p + p * 0.5).x;
}
struct Colour {
  float red;
};
__device__ Colour operator+(Colour p, Colour q) { return {p.red - q.red}; }
__device__ Point operator*(Point p, float k) { return {p.x / k}; }
template <class T> __device__ Box<T> operator+(Box<T> p, Box<T>) { return p; }

// None of the later operators fits better.
__global__ void laterOperators(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = blend(a + i);
}

namespace shapes {
struct Shape {
  double area;
};
} // namespace shapes
template <class T> struct Tagged {
  T tag;
};
struct Disc : shapes::Shape {};
__device__ double rank(const Disc &) { return 1; }
__device__ double rank(const Tagged<shapes::Shape> &) { return 2; }
__device__ double ranked(double *cell) {
  Disc disc{{(*cell)++}};
  Tagged<shapes::Shape> tagged{disc};
  // ksplit: cut
  return rank(disc) + 10 * rank(tagged) + disc.area;
}
namespace shapes {
__device__ double rank(Disc &) { return 3; }
__device__ double rank(Tagged<Shape> &) { return 4; }
} // namespace shapes

// A call also looks where its arguments' bases and template arguments are.
__global__ void laterInAnotherNamespace(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = ranked(a + i);
}

#define TAKE(Type, code) __device__ double take(Type x) { return x + code; }
TAKE(double, 1)
TAKE(float &, 2)
struct Taker {
  double got;
  __device__ Taker(double x) : got(x + 3) {}
  __device__ Taker(float &x) : got(x + 4) {}
};
__device__ float measure(double *cell) {
  float seen = (*cell)++;
  // ksplit: cut
  return seen * 2;
}

__global__ void resultsStayValues(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  out[i] = take(measure(a + i));
  out[i] += Taker(measure(a + i)).got;
}

__device__ double mixed(double *cell, double whole, int part) {
  double sum = (*cell)++, scale(3);
  // ksplit: cut
  return sum * scale + whole / part;
}
#define MIXED(cell, x) mixed(cell, x, x)

__global__ void argumentUsedTwice(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = MIXED(a + i, i + 1.5f);
}

#define GAIN 2
template <int Shift = GAIN>
__global__ void defaults(double *a, int n, double gain = GAIN, int *more = NULL) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n || more)
    return;
  double old = a[i]++;
#undef GAIN
#define GAIN 5
  // ksplit: cut
  a[i] = old * gain + Shift;
}

int main() {
  hiddenByLocals<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  usingInKernel<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  inner::ownLibraryName<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  usingBetween<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  usedType<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  ownClassName<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  valuesStayValues<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  capturedThis<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  laterOperators<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  laterInAnotherNamespace<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  argumentUsedTwice<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  resultsStayValues<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  defaults<GAIN><<<kGrid, kBlock>>>(reals(), kCount, GAIN, nullptr);
  return finish();
}

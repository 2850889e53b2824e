// Parameter packs and folds, explicit specializations, and lambdas as template arguments.
#include "include/data.cuh"
#include <utility>

struct Halve {
  __device__ void operator()(double &x) const { x /= 2; }
};
template <int N> struct Shift {
  __device__ void operator()(double &x) const {
    double old = x;
    x += N;
    // ksplit: cut
    x *= old;
  }
};

template <class... Parts> struct InOrder {
  __device__ void operator()(double &x) const { (Parts{}(x), ...); }
};

__global__ void composed(double *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    InOrder<Halve, Shift<1>, InOrder<>, InOrder<Shift<-2>>, Halve>{}(a[i]);
}

template <class... Terms> __device__ double inner(double *cell, Terms &&...terms) {
  double old = *cell;
  *cell = (old - ... - terms);
  // ksplit: cut
  return (terms - ... - old) + sizeof...(terms) + (... && (terms > 0.3));
}

// The same names as in its callee.
template <class... Terms> __device__ double outer(double *cell, Terms... terms) {
  const double list[] = {1, double(terms)...};
  double first = inner(cell, static_cast<Terms &&>(terms)..., 0.25);
  return first + inner(cell, 2 * terms...) + list[sizeof...(Terms)];
}

__device__ void add(double *cell, double by) {
  double old = *cell;
  *cell = by;
  // ksplit: cut
  *cell += old * by;
}

template <size_t... At> __device__ void addAll(double *cell, const double *by, std::index_sequence<At...>) {
  (..., add(cell, by[At] + At));
}

__global__ void forwarded(double *a, const int *keys, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  out[i] = outer(a + i, keys[i], out[i], 0.5f);
  out[i] += outer(a + i);
  const double by[] = {out[i], 3};
  addAll(a + i, by, std::make_index_sequence<2>());
}

template <class Step, class... Arrays> __global__ void variadic(Step step, int n, Arrays *...arrays) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double sum = (1.0 + ... + arrays[i]);
  ((arrays[i] = Arrays(1)), ...);
  // ksplit: cut
  step(sum);
  ((arrays[i] += sum), ...);
}

template <class... Parts> __global__ void ofTypes(double *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  (Parts{}(a[i]), ...);
}

struct Later {
  __device__ void operator()(double &x) const { x -= 5; }
};

template <int... Steps> __global__ void ofValues(double *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    (add(a + i, Steps), ...);
}

template <class T, int N> __global__ void special(T *a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  T old = a[i];
  a[i] = N;
  // ksplit: cut
  a[i] += old * 2;
}

template <> __global__ void special<int, 2>(int *keys, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count)
    return;
  int old = keys[i];
  keys[i] = 9;
  // ksplit: cut
  keys[i] ^= old;
}

template <class Map> __device__ void apply(double *cell, Map map) {
  double old = *cell;
  *cell = map(old);
  // ksplit: cut
  *cell += map(old + 1) + sizeof(Map);
}

template <class Map> __device__ void twice(double *cell, const Map &map) {
  apply(cell, map);
  *cell = map(*cell);
}

__global__ void lambdas(double *a, double by, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  apply(a + i, [=](double x) { return x * by; });
  auto shifted = [=](double x) { return x + i; };
  twice(a + i, shifted);
}

template <class Map> __device__ double repeated(double x, Map map) { return map(map(x)); }
template <class Map> struct Mapped {
  Map map;
  __device__ Mapped(Map map) : map(map) {}
  template <class Next> __device__ double then(double x, Next next) const { return next(map(x)); }
};
template <class Map> __device__ Mapped<Map> mapped(Map map) { return map; }

// These calls stay calls.
__global__ void passedOn(double *a, double by, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double old = repeated(a[i], [=](double x) { return repeated(x, [&](double y) { return y * by; }); });
  a[i] = 1;
  // ksplit: cut
  a[i] += mapped([=](double x) { return x + i; }).then(old, [](auto x) { return x * x; });
}

int main() {
  composed<<<kGrid, kBlock>>>(reals(), kCount);
  forwarded<<<kGrid, kBlock>>>(reals(), integers(), reals(), kCount);
  variadic<<<kGrid, kBlock>>>(Halve{}, kCount, reals(), integers());
  variadic<Halve, float><<<kGrid, kBlock>>>(Halve{}, kCount, reals<float>());
  ofTypes<Later, Shift<3>, Halve><<<kGrid, kBlock>>>(reals(), kCount);
  ofValues<4, -1><<<kGrid, kBlock>>>(reals(), kCount);
  special<double, 2><<<kGrid, kBlock>>>(reals(), kCount);
  special<int, 2><<<kGrid, kBlock>>>(integers(), kCount);
  lambdas<<<kGrid, kBlock>>>(reals(), 1.5, kCount);
  passedOn<<<kGrid, kBlock>>>(reals(), 1.5, kCount);
  return finish();
}

// Cuts around virtual calls, calls through pointers, and recursion.
#include "include/data.cuh"

struct Curve {
  __device__ virtual double map(double x, double &calls, double *cell) const = 0;
  __device__ virtual ~Curve() {}
};
struct Same : Curve {
  __device__ double map(double x, double &, double *) const override { return x; }
};
struct Named {
  int id = 3;
  __device__ virtual int name() const { return id; }
};
// Only this one writes the caller's variable, and what it has loaded.
struct Counting : Named, Curve {
  __device__ double map(double x, double &calls, double *cell) const override {
    calls += name();
    *cell = -1;
    return x * x;
  }
};
struct Chained : Curve {
  const Curve *next;
  __device__ Chained(const Curve *next) : next(next) {}
  __device__ double map(double x, double &calls, double *cell) const override {
    return next->map(x + 1, calls, cell) / 2;
  }
};

__device__ double viaCurve(int key, double x, double &calls, double *cell) {
  Same same;
  Counting counting;
  Chained chained(&counting);
  const Curve *all[] = {&same, &counting, &chained};
  return all[key % 3]->map(x, calls, cell);
}

__global__ void virtuals(const int *keys, double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double calls = 0, before = a[i];
  double mapped = viaCurve(keys[i], before, calls, a + i);
  // ksplit: cut
  out[i] = before + calls + viaCurve(keys[i] / 3, mapped, calls, a + i) + a[i];
}

__device__ void keep(double &, double *) {}
__device__ void swap(double &x, double *cell) {
  double old = *cell;
  *cell = x;
  x = old + blockIdx.x;
}
using Step = void (*)(double &, double *);
__device__ Step steps[] = {keep, swap};

__global__ void pointers(int *keys, double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = 2, before = a[i];
  Step own = [](double &value, double *) { value += 7; };
  Step step = keys[i] % 3 == 2 ? own : steps[keys[i] % 3];
  keys[i] = 0;
  (*step)(x, a + i);
  // ksplit: cut
  step(x, out + i);
  out[i] += x + before + a[i];
}

// The arguments change places, so only a deeper level writes the second.
__device__ int rotate(int depth, double &first, double &second, double *cell, double *other, int *visits) {
  atomicAdd(visits, 1);
  first += depth;
  *cell += 1;
  return depth == 0 ? 1 : 2 * rotate(depth - 1, second, first, other, cell, visits);
}

__device__ bool isOdd(const int &value);
__device__ bool isEven(const int &value) { return value == 0 || isOdd(value - 1); }
__device__ bool isOdd(const int &value) { return value != 0 && isEven(value - 1); }

__device__ double *last(int depth, double *p, double *q, double *r) {
  return depth ? last(depth - 1, q, r, p) : p;
}

__global__ void recursive(const int *keys, double *a, double *b, int *visits, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = 1, y = 2, z = 3, before = b[i];
  int power = rotate(keys[i] % 4, x, y, a + i, b + i, visits);
  *last(keys[i] % 5, &x, &y, &z) = 9;
  // ksplit: cut
  a[i] += power + x + 10 * y + 100 * z + before + isEven(keys[i] % 6);
}

int main() {
  virtuals<<<kGrid, kBlock>>>(integers(), reals(), reals(), kCount);
  pointers<<<kGrid, kBlock>>>(integers(), reals(), reals(), kCount);
  recursive<<<kGrid, kBlock>>>(integers(), reals(), reals(), integers(1), kCount);
  return finish();
}

// Callees with cuts, behind ?:, && and ||, and in the conditions of loops.
#include "include/data.cuh"

__device__ double step(double *cell) {
  double old = *cell;
  *cell = old * 0.5 + 0.125;
  // ksplit: cut
  return old + *cell;
}

__device__ bool shrink(double &left, double *cell) {
  left *= 0.3 + 0.5 * *cell;
  // ksplit: cut
  *cell += 0.01 * left;
  return *cell += 0.001, left > 0.2;
}

__device__ void mark(double *cell, double by) {
  *cell += by;
  // ksplit: cut
  *cell *= by;
}

struct Color {
  float red, green;
};

__device__ Color shade(double *cell) {
  Color made = {float(*cell), 0.5f};
  *cell += 2;
  // ksplit: cut
  made.green += *cell;
  return made;
}

__device__ double *find(double *cell, double *other) {
  *cell += 0.25;
  // ksplit: cut
  return *cell > 0.75 ? cell : other;
}

// Its ! is not the opposite of its truth.
struct Verdict {
  bool holds;
  __device__ explicit operator bool() const { return holds; }
  __device__ bool operator!() const { return true; }
};

__device__ Verdict judge(double *cell) {
  *cell += 0.3;
  // ksplit: cut
  return {*cell < 1.1};
}

struct Walker {
  double *cell;
  double limit;
  __device__ double walk() { return *cell < limit ? step(cell) * limit : limit; }
};

__global__ void guards(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && step(a + i) > 0.8)
    out[i] = -out[i];
  else if (i >= n || step(a + i) < 0.5)
    return;
  out[i] += 1;
}

__global__ void choices(double *a, double *b, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = 2 * (i % 3 == 0 ? step(a + i) : i % 3 == 1 ? i : step(b + i));
  a[i] > 0.4 ? mark(a + i, 3) : mark(b + i, x);
  out[i] += i & 1 ? x += step(b + i), x * 2 : x;
}

__global__ void types(double *a, double *b, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  const Color color = i % 2 ? shade(a + i) : Color{1, 2};
  double *found = i % 3 ? find(b + i, a + i) : nullptr;
  Walker walker{b + i, 0.7};
  out[i] = color.red * color.green + (found ? *found : 0);
  out[i] += walker.walk() + (color.red < 0.5f && judge(out + i));
}

__device__ double &grown(double *cell) {
  *cell += 0.5;
  // ksplit: cut
  return *cell;
}

__global__ void variables(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = i % 2 ? grown(a + i) : out[i], y = 0;
  i % 3 ? x = step(a + i) : y = step(out + i);
  out[i] += x - y;
}

template <bool kSteps> __global__ void constants(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  out[i] += kSteps ? step(a + i) : 1;
  out[i] += kSteps && step(a + i) > 0.5;
  out[i] += kSteps || step(a + i) > 0.5;
}

__global__ void whiles(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double left = 1;
  while (shrink(left, a + i)) {
    const double left = out[i];
    if (left > 0.7)
      continue;
    out[i] += 0.1 * left;
  }
  while (judge(out + i))
    ;
  out[i] += left;
  while (int(grown(a + i) * 100) < n)
    out[i] += 1;
}

__global__ void fors(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double left = 1;
  for (int turn = 0; turn < i % 9 && shrink(left, a + i); ++turn) {
    if (turn == 1)
      continue;
    out[i] += turn * left;
  }
  do {
    const double left = 0.25;
    for (int k = 0; k < 3; ++k) {
      if (k == i % 3)
        continue;
      out[i] += left * k;
    }
  } while (shrink(left, a + i));
}

int main() {
  double *a = reals(), *b = reals();
  guards<<<kGrid, kBlock>>>(a, reals(), kCount);
  choices<<<kGrid, kBlock>>>(a, b, reals(), kCount);
  types<<<kGrid, kBlock>>>(reals(), reals(), reals(), kCount);
  constants<true><<<kGrid, kBlock>>>(a, reals(), kCount);
  constants<false><<<kGrid, kBlock>>>(a, reals(), kCount);
  variables<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  whiles<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  fors<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  return finish();
}

// The kinds of local variable, and names that hide one another.
#include "include/data.cuh"

__constant__ double kWeights[4] = {1, 2, 3, 4};

__global__ void shadowed(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = a[i]++;
  {
    double outer = x;
    float x = outer * 3;
    int n = a[i]++ * 10;
    {
      int x = n % 4;
      // ksplit: cut
      out[i] = kWeights[x];
    }
    out[i] += x + n;
  }
  out[i] += x * n;
}

// Names that the generated code would like to use.
__global__ void takenNames(double *frames, int batch, int launch) {
  int lane = blockIdx.x * blockDim.x + threadIdx.x;
  if (lane >= batch)
    return;
  double frame = frames[lane]++;
  double plan = frames[lane]++ * launch;
  // ksplit: cut
  frames[lane] += frame * plan;
}

__global__ void qualified(double *a, double *out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  constexpr int kSize = 3;
  const int size = kSize + 1;
  using Real = double;
  enum Sign { Minus = -1, Plus = 1 };
  struct Local {
    Real value;
    Sign sign;
  };
  const Real fixed = a[i];
  auto single = float(fixed), other = single * 2;
  Real &target = out[i];
  const Real &temporary = fixed * 3;
  Local local{fixed, fixed > 0.5 ? Plus : Minus};
  auto [value, sign] = local;
  bool odd = i % 2;
  Real unset;
  a[i] = 0;
  // ksplit: cut
  Real sized[size] = {fixed, other, temporary, value * sign};
  unset = sized[i % size] + sizeof single;
  target += unset + local.value * local.sign + odd + kSize;
}

__global__ void lambdas(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = a[i]++, sum = 0;
  auto square = [](double v) { return v * v; };
  auto times = [x](double v) { return v * x; };
  auto add = [&](double v) { sum += v; };
  add(x);
  x += 5;
  // ksplit: cut
  add(times(square(x)));
  out[i] = sum;
}

__global__ void changedParameters(double *a, double gain, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  a += i;
  gain *= *a;
  n -= i;
  *a = 1;
  // ksplit: cut
  *a += gain * n;
}

// Doing these again, or later, gives other values.
__global__ void stale(int *keys, int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int k = i * 3;
  int before = k + 1;
  k += keys[i];
  int after = k++ * 2;
  int maybe = 5;
  if (k % 2)
    maybe = k;
  int killed = keys[i];
  out[i] = killed;
  // ksplit: cut
  killed = 2;
  k = 0;
  // ksplit: cut
  out[i] += before * after + maybe + killed + k;
}

int main() {
  double *a = reals();
  int *keys = integers();
  shadowed<<<kGrid, kBlock>>>(a, reals(), kCount);
  takenNames<<<kGrid, kBlock>>>(a, kCount, 3);
  qualified<<<kGrid, kBlock>>>(reals(), a, kCount);
  lambdas<<<kGrid, kBlock>>>(a, reals(), kCount);
  changedParameters<<<kGrid, kBlock>>>(a, 1.5, kCount);
  stale<<<kGrid, kBlock>>>(keys, integers(), kCount);
  return finish();
}

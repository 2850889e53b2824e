// Cuts under conditions: the decision is kept, whatever became of its inputs.
#include "include/data.cuh"

__global__ void nested(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    double x = a[i];
    a[i] = 2 * x;
    {
      double y = sqrt(x);
      if (x > 0.3) {
        y += 1;
        // ksplit: cut
        y *= x;
      }
      out[i] = y;
    }
    out[i] += x;
  }
}

__global__ void arms(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = a[i], y;
  if (x < 0.25) {
    y = exp(x);
    a[i] = y;
    // ksplit: cut
    y -= x;
  } else if (x < 0.5)
    y = -x;
  else {
    double z = log(x);
    a[i] = z;
    // ksplit: cut
    y = z * z;
  }
  // ksplit: cut
  out[i] = y + a[i];
}

__global__ void changedInputs(double *a, int *flags, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = a[i];
  if (flags[i] % 2) {
    flags[i] += 1;
    // ksplit: cut
    out[i] += x;
  }
  if (x > 0.5) {
    x -= 0.5;
    // ksplit: cut
    out[i] *= x;
  } else {
    out[i] -= x;
  }
  if (flags[i]++ % 3 == 0) {
    // ksplit: cut
    out[i] += flags[i];
  }
}

__global__ void earlyReturns(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  if (a[i] < 0.2) {
    a[i] = 0.9;
    return;
  }
  for (int k = 1; k < 4; ++k)
    if (int(a[i] * 100) % 10 == k) {
      a[i] = 0.55;
      return;
    }
  // ksplit: cut
  out[i] += a[i];
  if (out[i] > 1.2)
    return;
  out[i] += 5;
  // ksplit: cut
  a[i] += out[i];
}

__global__ void declaredInCondition(int *keys, int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  if (int rest = keys[i] % 3) {
    keys[i] = 0;
    // ksplit: cut
    out[i] += rest;
  }
  if (int old = out[i]--; old % 2)
    out[i] += 7;
  else
    // ksplit: cut
    out[i] *= old;
}

int main() {
  double *a = reals(), *out = reals();
  int *flags = integers();
  nested<<<kGrid, kBlock>>>(a, out, kCount);
  arms<<<kGrid, kBlock>>>(reals(), out, kCount);
  changedInputs<<<kGrid, kBlock>>>(reals(), flags, out, kCount);
  double *last = reals();
  earlyReturns<<<kGrid, kBlock>>>(reals(), last, kCount);
  declaredInCondition<<<kGrid, kBlock>>>(integers(), flags, kCount);
  return finish();
}

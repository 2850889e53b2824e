// Switches around a cut, and loops and gotos that stay on one side of it.
#include "include/data.cuh"

__global__ void fallThrough(int *kinds, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = out[i];
  switch (kinds[i] % 7) {
  case 0:
    x += 1;
  case 1:
  case 2:
    kinds[i] += 3;
    x *= 3;
    // ksplit: cut
    x -= 0.25;
  case 3:
    x = x * x;
    break;
  default: {
    double y = sqrt(x);
    if (y > 0.9)
      break;
    out[i] = y;
    // ksplit: cut
    if (y < 0.4)
      break;
    x += y;
  }
  case 5:
    x += 10;
    break;
  case 6:
    return;
  }
  out[i] += x;
}

__global__ void switchInSwitch(int *kinds, int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int kind = kinds[i];
  switch (kind % 3) {
  case 0:
    switch (kind % 2) {
    case 0:
      kind += 1;
      // ksplit: cut
      for (int k = 0; k < 5; ++k) {
        if (k == kind % 4)
          break;
        out[i] += k;
      }
      break;
    case 1:
      out[i] -= 1;
    }
    out[i] *= 2;
    break;
  case 1:
    out[i] = -out[i];
  }
  kinds[i] = kind;
}

__global__ void loopsAndGotos(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = a[i];
  int steps = 0, k;
again:
  x *= 1.5;
  if (++steps < 20 && x < 2)
    goto again;
  for (k = 0; k < 9; ++k) {
    if (k % 2)
      continue;
    if (k > steps)
      break;
    a[i] += k;
  }
  // ksplit: cut
  if (steps % 2)
    goto done;
  do
    x += k;
  while (--k > 3);
done:
  out[i] = x + steps;
}

__device__ double halved(double x, double *out) {
  *out = x;
  // ksplit: cut
again:
  x /= 2;
  if (x > 0.1)
    goto again;
  return x;
}

// One stage holds the label of the loop's body twice, and the callee's too.
__global__ void repeatedLabels(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double x = halved(a[i], &out[i]);
  for (int k = 0; k < i % 5; ++k) {
    if (k == 1) {
      a[i] += x;
      // ksplit: cut
      x += 1;
    }
  again:
    {
      double factor = 1.5 + k;
      x *= factor;
    }
    if (x < k)
      goto again;
  }
  out[i] += x;
}

// A jump forward makes no loop, and ties nothing outside its own braces.
__global__ void gotoInArm(int *counts, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double old = out[i];
  switch (i % 3) {
  case 0: {
    if (old > 0.5)
      goto counted;
    atomicMax(counts, i);
  counted:;
  } break;
  default:
    out[i] = 2;
    // ksplit: cut
    out[i] *= old;
  }
}

int main() {
  int *kinds = integers();
  double *out = reals();
  fallThrough<<<kGrid, kBlock>>>(kinds, reals(), kCount);
  switchInSwitch<<<kGrid, kBlock>>>(kinds, integers(), kCount);
  loopsAndGotos<<<kGrid, kBlock>>>(reals(), out, kCount);
  repeatedLabels<<<kGrid, kBlock>>>(reals(), out, kCount);
  gotoInArm<<<kGrid, kBlock>>>(kinds, reals(), kCount);
  return finish();
}

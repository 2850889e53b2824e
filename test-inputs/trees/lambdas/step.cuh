// A lambda that two source files share.
#pragma once

template <class Body> __global__ void eachKernel(int n, Body body) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    body(i);
}

// nvcc captures `scale` too, and the closure's type does not show in which order.
inline void step(int *cells, int n, const int offset) {
  const int scale = 3;
  eachKernel<<<(n + 63) / 64, 64>>>(n, [=] __device__(int i) {
    int old = cells[i] * scale;
    cells[i] = offset;
    // ksplit: cut
    cells[i] += old;
  });
}

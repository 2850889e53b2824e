// A stage with grid.sync() needs a cooperative launch.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: grid_sync.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-grid-sync]
// CHECK: note:

#include <cooperative_groups.h>

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] *= 3;
  // ksplit: cut
  cooperative_groups::this_grid().sync();
  data[512 + i] = data[511 - i];
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// A stage with grid.sync() needs a cooperative launch.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

#include <cooperative_groups.h>

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] *= 3;
  // ksplit: cut
  cooperative_groups::this_grid().sync();
  data[512 + i] = data[511 - i];
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: grid_sync.cu:11:3: error: the kernel asks for its whole grid, as one does to synchronize it [ksplit-grid-sync]
// CHECK-NEXT: grid_sync.cu:11:3: note: end the kernel at each grid.sync() and launch the parts in turn; take indices from blockIdx
// CHECK-NOT: error:

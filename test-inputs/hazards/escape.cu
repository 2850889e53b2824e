// The address in global memory would be stale in the next stage.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__device__ int *published[512];

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int local = data[i];
  published[i] = &local;
  // ksplit: cut
  *published[i] += 1;
  data[i] = local;
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: escape.cu:12:3: error: the address of 'local' is stored in memory, where the next stage cannot correct it [ksplit-escape]
// CHECK-NEXT: escape.cu:12:3: note: keep the address in a local variable, or end its scope before the cut
// CHECK-NOT: error:

// An indirect call may do anything.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: unknown_indirect.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-unknown-effects]
// CHECK: note:

__device__ void (*handler)(int *);

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  handler(data);
  // ksplit: cut
  data[i] += 1;
}

void start(int *data) { kernel<<<8, 64>>>(data); }

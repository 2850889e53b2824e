// An indirect call may do anything.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__device__ void (*handler)(int *);

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  handler(data);
  // ksplit: cut
  data[i] += 1;
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: unknown_indirect.cu:9:3: error: a call through a pointer, which reaches no function of this file, may do anything, such as wait for another thread [ksplit-unknown-effects]
// CHECK-NEXT: unknown_indirect.cu:9:3: note: use an intrinsic, or a direct call of a function in this file or a header
// CHECK-NOT: error:

// The two statements share a register that the source does not show.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  asm volatile(".reg .u32 hidden; mov.u32 hidden, %0;" ::"r"(data[i]));
  // ksplit: cut
  asm volatile("add.u32 %0, hidden, 1;" : "=r"(data[i]));
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: unknown_asm.cu:7:3: error: assembly with '.reg' may do anything, such as wait for another thread [ksplit-unknown-effects]
// CHECK-NEXT: unknown_asm.cu:7:3: note: use an intrinsic, or a direct call of a function in this file or a header
// CHECK-NOT: error:

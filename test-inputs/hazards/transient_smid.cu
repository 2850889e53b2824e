// The thread may resume on another multiprocessor.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned processor;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(processor));
  data[i] *= 3;
  // ksplit: cut
  data[i] += processor;
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: transient_smid.cu:11:3: error: 'processor' is live over the cut and comes from a clock, an active mask or a multiprocessor's number [ksplit-transient]
// CHECK-NEXT: transient_smid.cu:11:3: note: keep its definition and its last use on one side of the cut
// CHECK-NOT: error:

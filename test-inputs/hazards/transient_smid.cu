// The thread may resume on another multiprocessor.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: transient_smid.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-transient]
// CHECK: note:

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned processor;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(processor));
  data[i] *= 3;
  // ksplit: cut
  data[i] += processor;
}

void start(int *data) { kernel<<<8, 64>>>(data); }

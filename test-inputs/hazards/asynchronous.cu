// A copy is in flight at the cut.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: asynchronous.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-asynchronous]
// CHECK: note:

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned target = 4 * threadIdx.x;
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(target), "l"(data + i));
  // ksplit: cut
  asm volatile("cp.async.wait_all;");
  data[i] = 0;
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// The loop is in the caller, and the cut in the callee.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: loop_around_callee.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-loop]
// CHECK: note:

__device__ void halve(int &value) {
  value -= 1;
  // ksplit: cut
  value /= 2;
}

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  while (data[i] > 3)
    halve(data[i]);
}

void start(int *data) { kernel<<<8, 64>>>(data); }

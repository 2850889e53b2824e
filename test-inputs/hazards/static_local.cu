// Each stage would have its own copy of the variable.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: static_local.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-static-local]
// CHECK: note:

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  static int visits;
  atomicAdd(&visits, 1);
  // ksplit: cut
  data[i] = atomicAdd(&visits, 1);
}

void start(int *data) { kernel<<<8, 64>>>(data); }

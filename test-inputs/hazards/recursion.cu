// A recursive callee has no finite expansion.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: recursion.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-recursion]
// CHECK: note:

__device__ int depth(int value) {
  if (value < 2)
    return 0;
  int below = depth(value / 2);
  // ksplit: cut
  return below + 1;
}

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = depth(data[i]);
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// The callee asks, and its caller waits for the answer.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: spin_in_callee.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-spin-wait]
// CHECK: note:

__device__ bool isReady(volatile int *flag) {
  int seen = *flag;
  return seen != 0;
}

__global__ void kernel(int *data) {
  int old = atomicAdd(data, 1);
  // ksplit: cut
  for (;;)
    if (isReady(data + 1))
      break;
  data[old] = 1;
}

void start(int *data) { kernel<<<8, 64>>>(data); }

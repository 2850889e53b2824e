// The callee asks, and its caller waits for the answer.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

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

// CHECK: spin_in_callee.cu:13:3: error: this loop may wait for another thread, which a cut could keep from running [ksplit-spin-wait]
// CHECK-NEXT: spin_in_callee.cu:13:3: note: move the wait into a kernel of its own
// CHECK-NOT: error:

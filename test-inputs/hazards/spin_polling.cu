// The first stage would wait for a store that only the second makes.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__device__ volatile int ready;

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x >= 32)
    while (!ready) {
    }
  // ksplit: cut
  ready = 1;
  data[i] += 1;
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: spin_polling.cu:10:5: error: this loop may wait for another thread, which a cut could keep from running [ksplit-spin-wait]
// CHECK-NEXT: spin_polling.cu:10:5: note: move the wait into a kernel of its own
// CHECK-NOT: error:

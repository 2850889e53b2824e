// The lock would be held until the next stage.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__device__ int lock;

__device__ void acquire() {
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
}

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  acquire();
  data[0] += i;
  // ksplit: cut
  __threadfence();
  atomicExch(&lock, 0);
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: spin_lock.cu:8:3: error: this loop may wait for another thread, which a cut could keep from running (in the kernel 'kernel') [ksplit-spin-wait]
// CHECK-NEXT: spin_lock.cu:8:3: note: move the wait into a kernel of its own
// CHECK-NOT: error:

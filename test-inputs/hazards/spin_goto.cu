// A jump back can wait as a loop does.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__device__ int lock;

__device__ void acquire() {
retry:
  if (atomicCAS(&lock, 0, 1) != 0)
    goto retry;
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

// CHECK: spin_goto.cu:8:1: error: this loop may wait for another thread, which a cut could keep from running (in the kernel 'kernel') [ksplit-spin-wait]
// CHECK-NEXT: spin_goto.cu:8:1: note: move the wait into a kernel of its own
// CHECK-NOT: error:

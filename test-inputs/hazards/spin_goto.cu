// A jump back can wait as a loop does.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: spin_goto.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-spin-wait]
// CHECK: note:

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

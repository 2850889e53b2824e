// The lock would be held until the next stage.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: spin_lock.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-spin-wait]
// CHECK: note:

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

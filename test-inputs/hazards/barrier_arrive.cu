// One warp arrives at a named barrier before the cut, and the other waits there after it.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__global__ void produce(int *out) {
  if (threadIdx.x < 32) {
    out[threadIdx.x] = 1;
    asm volatile("barrier.cta.arrive 1, 64;" ::: "memory");
  }
  // CHECK: barrier_arrive.cu:[[@LINE+2]]:{{[0-9]+}}: error: threads may meet at a named barrier from both sides of the cut [ksplit-asynchronous]
  // ksplit: cut
  if (threadIdx.x >= 32) {
    asm volatile("barrier.cta.sync 1, 64;" ::: "memory");
    out[threadIdx.x] = out[threadIdx.x - 32];
  }
}

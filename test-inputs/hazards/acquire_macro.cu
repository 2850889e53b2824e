// A block waits for the one before it, in a loop that a macro writes around an acquiring load.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__device__ inline int acquire(const int *from) {
  int value;
  asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(value) : "l"(from) : "memory");
  return value;
}
#define AWAIT(word, wanted) while (acquire(word) != (wanted))

__global__ void relay(int *turn, int *out) {
  // CHECK: acquire_macro.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait for another thread, {{.*}} [ksplit-spin-wait]
  AWAIT(turn, blockIdx.x);
  out[blockIdx.x + 1] = out[blockIdx.x] + 1;
  // ksplit: cut
  __threadfence();
  atomicAdd(turn, 1);
}

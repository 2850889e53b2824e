// A thread polls a flag with a load in volatile assembly, and then reads what the flag guards.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__global__ void consume(const int *flag, const volatile int *data, int *out) {
  out[threadIdx.x + 32] = 1;
  // ksplit: cut
  int seen;
  // CHECK: poll_assembly.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait for another thread, {{.*}} [ksplit-spin-wait]
  do
    asm volatile("ld.global.cg.s32 %0, [%1];" : "=r"(seen) : "l"(flag) : "memory");
  while (seen == 0);
  out[threadIdx.x] = data[threadIdx.x];
}

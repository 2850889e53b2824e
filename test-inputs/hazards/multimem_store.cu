// Assembly stores to a multicast address. Its name starts like mul's.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__global__ void broadcast(float *everyone, const float *in, int *count) {
  float value = in[atomicAdd(count, 1)];
  // ksplit: cut
  // CHECK: multimem_store.cu:[[@LINE+1]]:{{[0-9]+}}: error: assembly with 'multimem.st.relaxed.sys.global.f32' may do anything{{.*}} [ksplit-unknown-effects]
  asm volatile("multimem.st.relaxed.sys.global.f32 [%0], %1;" ::"l"(everyone + threadIdx.x), "f"(value) : "memory");
  count[threadIdx.x + 1] = 1;
}

// Assembly counts only if each word of it is known.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__device__ int counter;

__global__ void opcode(int *p, volatile int *v, int *out, int n) {
  // CHECK: assembly.cu:[[@LINE+1]]:{{[0-9]+}}: error: assembly with 'discard.global.L2' may do anything{{.*}} [ksplit-unknown-effects]
  asm volatile("discard.global.L2 [%0], 128;" ::"l"(p));
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void likeStore(int *p, volatile int *v, int *out, int n) {
  // CHECK: assembly.cu:[[@LINE+1]]:{{[0-9]+}}: error: assembly with 'stacksave.u64' may do anything{{.*}} [ksplit-unknown-effects]
  asm volatile("stacksave.u64 %0;" : "=l"(p));
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void modifier(int *p, volatile int *v, int *out, int n) {
  // CHECK: assembly.cu:[[@LINE+1]]:{{[0-9]+}}: error: assembly with 'ld.param.u32' may do anything{{.*}} [ksplit-unknown-effects]
  asm("ld.param.u32 %0, [%1];" : "=r"(n) : "l"(p));
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void afterComment(int *p, volatile int *v, int *out, int n) {
  // CHECK: assembly.cu:[[@LINE+1]]:{{[0-9]+}}: error: assembly with 'exit' may do anything{{.*}} [ksplit-unknown-effects]
  asm volatile("// mov.u32 %0, 1;\n exit;" : "+r"(n));
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void variable(int *p, volatile int *v, int *out, int n) {
  // CHECK: assembly.cu:[[@LINE+1]]:{{[0-9]+}}: error: assembly with 'counter' may do anything{{.*}} [ksplit-unknown-effects]
  asm("ld.global.u32 %0, [counter];" : "=r"(n));
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void label(int *p, volatile int *v, int *out, int n) {
  // CHECK: assembly.cu:[[@LINE+1]]:{{[0-9]+}}: error: assembly with 'again:' may do anything{{.*}} [ksplit-unknown-effects]
  asm volatile("{ .reg .pred q; again: ld.volatile.u32 %0, [%1]; setp.eq.u32 q, %0, 0; @q bra again; }" : "=r"(n) : "l"(p));
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void reserved(int *p, volatile int *v, int *out, int n) {
  // CHECK: assembly.cu:[[@LINE+1]]:{{[0-9]+}}: error: assembly with '%reserved_smem_offset_1' may do anything{{.*}} [ksplit-unknown-effects]
  asm("mov.u32 %0, %%reserved_smem_offset_1;" : "=r"(n));
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void bareOffset(int *p, volatile int *v, int *out, int n) {
  // CHECK: assembly.cu:[[@LINE+1]]:{{[0-9]+}}: error: this assembly uses shared memory at an address that comes from no variable [ksplit-unknown-effects]
  asm volatile("st.shared.u32 [%0], %1;" ::"r"(4 * threadIdx.x), "r"(n));
  // ksplit: cut
  out[threadIdx.x] = n;
}

__global__ void namedBarrier(int *p, volatile int *v, int *out, int n) {
  if (threadIdx.x < 32)
    asm volatile("bar.sync 1, 64;");
  // CHECK: assembly.cu:[[@LINE+2]]:{{[0-9]+}}: error: threads may meet at a named barrier {{.*}} [ksplit-asynchronous]
  // ksplit: cut
  if (threadIdx.x >= 32)
    asm volatile("bar.sync 1, 64;");
  out[threadIdx.x] = n;
}

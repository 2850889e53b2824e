// A stage would lack these attributes.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// RUN: ksplit split %s --root %S --out %t --force --kernel hinted -- -std=c++17 -arch=sm_90

#pragma GCC diagnostic ignored "-Wattributes"
#define FIXED __block_size__((64, 1, 1))

// CHECK: attributes.cu:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}} the attribute 'block_size' {{.*}} [ksplit-attribute]
__global__ void FIXED declared(int *out);

__global__ void declared(int *out) {
  atomicAdd(out, 1);
  // ksplit: cut
  atomicAdd(out + 1, 1);
}

// CHECK: attributes.cu:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}} the attribute 'weak' {{.*}} [ksplit-attribute]
__attribute__((weak)) __global__ void replaceable(int *out) {
  atomicAdd(out, 1);
  // ksplit: cut
  atomicAdd(out + 1, 1);
}

__global__ void local(int *out) {
  // CHECK: attributes.cu:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}} the attribute 'vendor::banked' {{.*}} [ksplit-attribute]
  [[vendor::banked]] int old = atomicAdd(out, 1);
  // ksplit: cut
  atomicAdd(out + 1, old);
}

__inline_hint__ __device__ int twice(int value) { return 2 * value; }

__global__ void __launch_bounds__(64) hinted(int *out) {
  [[maybe_unused]] alignas(8) int old = atomicAdd(out, 1);
  // ksplit: cut
  atomicAdd(out + 1, twice(old));
}

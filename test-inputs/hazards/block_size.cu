// __block_size__ fixes the block, so a launch gives only the grid.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

// CHECK: block_size.cu:[[@LINE+1]]:{{[0-9]+}}: error: ksplit does not know what the attribute 'block_size' means for a stage [ksplit-attribute]
__global__ void __block_size__((64, 1, 1)) count(int *out) {
  atomicAdd(out + 64, 1);
  // ksplit: cut
  atomicAdd(out, 1);
}

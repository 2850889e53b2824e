// A stage declares a gridDim of its own.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

namespace mesh {
__constant__ uint3 gridDim;

__global__ void kernel(int *data) {
  int old = atomicAdd(data, 1);
  // ksplit: cut
  data[old] = gridDim.x;
}
} // namespace mesh

void start(int *data) { mesh::kernel<<<8, 64>>>(data); }

// CHECK: index_in_namespace.cu:11:15: error: this 'gridDim' is not CUDA's, and a stage would hide it [ksplit-unsupported]
// CHECK-NEXT: index_in_namespace.cu:11:15: note: write its namespace before it
// CHECK-NOT: error:

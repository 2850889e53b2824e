// A stage finds its frame by CUDA's blockIdx.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__global__ void kernel(int *data, uint3 blockIdx) {
  int old = atomicAdd(data, 1);
  // ksplit: cut
  data[old] = blockIdx.x;
}

void start(int *data) { kernel<<<8, 64>>>(data, {1, 2, 3}); }

// CHECK: index_parameter.cu:5:41: error: this parameter hides the blockIdx that a stage needs [ksplit-signature]
// CHECK-NEXT: index_parameter.cu:5:41: note: rename it
// CHECK-NOT: error:

// A stage finds its frame by CUDA's blockIdx.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: index_parameter.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}}hides the blockIdx{{.*}} [ksplit-signature]
// CHECK: note:

__global__ void kernel(int *data, uint3 blockIdx) {
  int old = atomicAdd(data, 1);
  // ksplit: cut
  data[old] = blockIdx.x;
}

void start(int *data) { kernel<<<8, 64>>>(data, {1, 2, 3}); }

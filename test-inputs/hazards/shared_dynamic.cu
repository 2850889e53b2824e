// After the cut, dynamic shared memory is reached only through a pointer.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: shared_dynamic.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-shared-memory]
// CHECK: note:

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  extern __shared__ int buffer[];
  int *mine = buffer + threadIdx.x;
  *mine = data[i]++;
  // ksplit: cut
  data[i] += *mine;
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// Every thread of the grid would hold its block at once.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: heap.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-heap]
// CHECK: note:

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int *block = static_cast<int *>(malloc(64));
  block[0] = data[i]++;
  // ksplit: cut
  data[i] += block[0];
  free(block);
}

void start(int *data) { kernel<<<8, 64>>>(data); }

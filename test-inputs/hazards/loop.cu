// A chain has no way back to the top of a loop.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: loop.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-loop]
// CHECK: note:

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int step = 0; step < data[i]; ++step) {
    data[i] -= step;
    // ksplit: cut
    data[i] /= 2;
  }
}

void start(int *data) { kernel<<<8, 64>>>(data); }

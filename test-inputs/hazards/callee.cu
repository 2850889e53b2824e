// A constructor cannot be expanded in place.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: callee.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-callee]
// CHECK: note:

struct Taken {
  int value;
  __device__ Taken(int *cell) : value(*cell) {
    *cell = 0;
    // ksplit: cut
    value += 1;
  }
};

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Taken taken(data + i);
  data[i] += taken.value;
}

void start(int *data) { kernel<<<8, 64>>>(data); }

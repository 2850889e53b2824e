// A constructor cannot be expanded in place.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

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

// CHECK: callee.cu:16:9: error: 'Taken' cannot be expanded here: it is a constructor, a destructor or an implicit function [ksplit-callee]
// CHECK-NEXT: callee.cu:16:9: note: move its work into a named function
// CHECK-NOT: error:

// The elements of a list have no name, so no stage could go on from it.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

#include <initializer_list>

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int step : {1, 2, data[i]}) {
    data[i] -= step;
    // ksplit: cut
    data[i] /= 2;
  }
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: loop.cu:12:5: error: the loop at {{.*}}loop.cu:9 cannot go on from the middle, as it declares a variable in its condition, comes from a macro, or is over a braced list or a class with no member 'begin' [ksplit-loop]
// CHECK-NEXT: loop.cu:12:5: note: write it as a plain for or while loop
// CHECK-NOT: error:

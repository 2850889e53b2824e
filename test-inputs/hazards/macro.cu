// A macro writes the block that holds the cut.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

#define TWICE(statements) \
  {                       \
    statements            \
  }                       \
  {                       \
    statements            \
  }

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  TWICE(
      data[i] *= 3;
      // ksplit: cut
      data[i] += 1;)
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: macro.cu:15:3: error: the cut is within a macro [ksplit-macro]
// CHECK-NEXT: macro.cu:15:3: note: cut before or after line 15
// CHECK-NOT: error:

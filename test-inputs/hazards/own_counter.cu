// A stage would draw other numbers.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

#define HERE (__COUNTER__ + __LINE__)

__global__ void kernel(int *data) {
  int old = atomicAdd(data, 1);
  // ksplit: cut
  data[old] = HERE;
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: own_counter.cu:7:17: error: 'kernel' uses __COUNTER__, which would differ in a stage [ksplit-preprocessor]
// CHECK-NEXT: own_counter.cu:7:17: note: write its value, or move it into a function of its own
// CHECK-NOT: error:

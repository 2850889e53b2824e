// A stage has another name.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__global__ void kernel(int *data) {
  int old = atomicAdd(data, 1);
  // ksplit: cut
  data[old] = __func__[6];
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: own_name.cu:5:17: error: 'kernel' uses __func__, which would differ in a stage [ksplit-preprocessor]
// CHECK-NEXT: own_name.cu:5:17: note: write its value, or move it into a function of its own
// CHECK-NOT: error:

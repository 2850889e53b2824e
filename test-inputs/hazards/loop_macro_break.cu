// The rest of an iteration is no loop, so a macro cannot break from it.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: loop_macro_break.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-macro]
// CHECK: note:

#define STOP_IF(condition) if (condition) break

__global__ void kernel(float *data) {
  for (;;) {
    data[threadIdx.x] += 1;
    // ksplit: cut
    STOP_IF(data[threadIdx.x] > 9);
  }
}

void start(float *data) { kernel<<<8, 64>>>(data); }

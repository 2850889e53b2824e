// The rest of an iteration is no loop, so a macro cannot break from it.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

#define STOP_IF(condition) if (condition) break

__global__ void kernel(float *data) {
  for (;;) {
    data[threadIdx.x] += 1;
    // ksplit: cut
    STOP_IF(data[threadIdx.x] > 9);
  }
}

void start(float *data) { kernel<<<8, 64>>>(data); }

// CHECK: loop_macro_break.cu:11:5: error: the next stage needs a part of a macro's text, but cannot run the rest [ksplit-macro]
// CHECK-NEXT: loop_macro_break.cu:11:5: note: write that macro out
// CHECK-NOT: error:

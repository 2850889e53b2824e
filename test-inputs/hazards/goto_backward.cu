// The jump leads back into the first stage.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
again:
  data[i] /= 2;
  // ksplit: cut
  if (--data[i] > 3)
    goto again;
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: goto_backward.cu:10:3: error: the cut is within the reach of a goto [ksplit-goto]
// CHECK-NEXT: goto_backward.cu:10:3: note: cut before line 7 or after the label
// CHECK-NOT: error:

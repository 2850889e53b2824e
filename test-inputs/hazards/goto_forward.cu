// The jump passes over the cut.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (data[i] < 0)
    goto done;
  data[i] *= 3;
  // ksplit: cut
  data[i] += 1;
done:
  data[i] /= 2;
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: goto_forward.cu:11:3: error: the cut is within the reach of a goto [ksplit-goto]
// CHECK-NEXT: goto_forward.cu:11:3: note: cut before line 7 or after the label
// CHECK-NOT: error:

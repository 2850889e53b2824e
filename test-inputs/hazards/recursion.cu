// A recursive callee has no finite expansion.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__device__ int depth(int value) {
  if (value < 2)
    return 0;
  int below = depth(value / 2);
  // ksplit: cut
  return below + 1;
}

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = depth(data[i]);
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: recursion.cu:8:15: error: 'depth' calls itself (in the kernel 'kernel') [ksplit-recursion]
// CHECK-NEXT: recursion.cu:8:15: note: write the recursion as a loop
// CHECK-NOT: error:

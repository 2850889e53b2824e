// A copy is in flight at the cut.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned target = 4 * threadIdx.x;
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(target), "l"(data + i));
  // ksplit: cut
  asm volatile("cp.async.wait_all;");
  data[i] = 0;
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: asynchronous.cu:10:3: error: an asynchronous copy or barrier may be in flight at the cut [ksplit-asynchronous]
// CHECK-NEXT: asynchronous.cu:10:3: note: cut where all of them have been waited for and their data is used up
// CHECK-NOT: error:

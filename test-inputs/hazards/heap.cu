// Every thread of the grid would hold its block at once.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int *block = static_cast<int *>(malloc(64));
  block[0] = data[i]++;
  // ksplit: cut
  data[i] += block[0];
  free(block);
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: heap.cu:10:3: error: 'block' is live over the cut and points to memory from device malloc [ksplit-heap]
// CHECK-NEXT: heap.cu:10:3: note: allocate and free on one side of the cut
// CHECK-NOT: error:

// Each stage would have its own copy of the variable.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  static int visits;
  atomicAdd(&visits, 1);
  // ksplit: cut
  data[i] = atomicAdd(&visits, 1);
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: static_local.cu:7:14: error: each stage would have its own copy of the static variable 'visits' [ksplit-static-local]
// CHECK-NEXT: static_local.cu:7:14: note: declare it __device__ at namespace scope
// CHECK-NOT: error:

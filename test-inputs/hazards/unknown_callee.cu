// A callee in another file may do anything.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 -rdc=true 2>&1 | FileCheck %s
// RUN: test ! -e %t

__device__ void elsewhere(int *data);

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  elsewhere(data);
  // ksplit: cut
  data[i] += 1;
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: unknown_callee.cu: warning: the given files do not link by themselves, so callees in other files stay unknown: {{.*}} [ksplit-link]
// CHECK-NEXT: unknown_callee.cu: note: name all the CUDA files of one program, and no others
// CHECK-NEXT: unknown_callee.cu:9:3: error: 'elsewhere', whose body is not in this file, may do anything, such as wait for another thread [ksplit-unknown-effects]
// CHECK-NEXT: unknown_callee.cu:9:3: note: name its file too, so that all link, or define it in a header
// CHECK-NOT: error:

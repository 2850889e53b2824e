// Threads that meet at a barrier would be in different stages.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x < 32) {
    data[i] *= 3;
    // ksplit: cut
    __syncthreads();
  } else {
    data[i] *= 5;
    __syncthreads();
  }
  data[512 + i] = data[i ^ 32];
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: collective.cu:10:5: error: threads on both sides of the branch around this cut use barriers or warp intrinsics, and would be in different stages [ksplit-collective]
// CHECK-NEXT: collective.cu:10:5: note: cut before or after the branch
// CHECK-NOT: error:

// Threads that go around the cut would vote before the others.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__global__ void kernel(float *data) {
  while (__syncthreads_or(data[threadIdx.x] > 1))
    if (data[threadIdx.x] > 1) {
      data[threadIdx.x] -= 1;
      // ksplit: cut
      data[threadIdx.x] /= 2;
    }
}

void start(float *data) { kernel<<<8, 64>>>(data); }

// CHECK: loop_vote.cu:10:7: error: threads on both sides of the branch around this cut use barriers or warp intrinsics, and would be in different stages [ksplit-collective]
// CHECK-NEXT: loop_vote.cu:10:7: note: cut before or after the branch
// CHECK-NOT: error:

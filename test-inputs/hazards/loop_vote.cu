// Threads that go around the cut would vote before the others.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: loop_vote.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-collective]
// CHECK: note:

__global__ void kernel(float *data) {
  while (__syncthreads_or(data[threadIdx.x] > 1))
    if (data[threadIdx.x] > 1) {
      data[threadIdx.x] -= 1;
      // ksplit: cut
      data[threadIdx.x] /= 2;
    }
}

void start(float *data) { kernel<<<8, 64>>>(data); }

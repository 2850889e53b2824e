// Threads that meet at a barrier would be in different stages.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: collective.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-collective]
// CHECK: note:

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

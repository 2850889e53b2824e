// Shared memory does not outlive a stage.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: shared_static.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-shared-memory]
// CHECK: note:

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  __shared__ int tile[64];
  tile[threadIdx.x] = data[i];
  __syncthreads();
  // ksplit: cut
  data[i] = tile[63 - threadIdx.x];
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// The destructor would run at the end of both stages.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: destructor.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-destructor]
// CHECK: note:

struct Counted {
  int *count;
  __device__ ~Counted() { ++*count; }
};

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Counted guard{data + i};
  data[i] *= 3;
  // ksplit: cut
  data[i] *= 5;
}

void start(int *data) { kernel<<<8, 64>>>(data); }

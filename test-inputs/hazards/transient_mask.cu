// Other lanes may be active in the next stage.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: transient_mask.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-transient]
// CHECK: note:

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned active = __activemask();
  data[i] *= 3;
  // ksplit: cut
  data[i] += __ballot_sync(active, data[i] > 0);
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// The jump passes over the cut.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: goto_forward.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-goto]
// CHECK: note:

__global__ void kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (data[i] < 0)
    goto done;
  data[i] *= 3;
  // ksplit: cut
  data[i] += 1;
done:
  data[i] /= 2;
}

void start(int *data) { kernel<<<8, 64>>>(data); }

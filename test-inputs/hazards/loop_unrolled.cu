// Unrolled, the original folds each sine exactly. A stage would not.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK: loop_unrolled.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-approximate]
// CHECK: note:

__global__ void kernel(float *data) {
  for (int k = 0; k < 4; ++k) {
    data[threadIdx.x] += 1;
    // ksplit: cut
    data[threadIdx.x] *= __sinf(0.3f * k);
  }
}

void start(float *data) { kernel<<<8, 64>>>(data); }

// The original's sine sees a variable. Expanded in a stage, it would see a constant.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// CHECK: never_inlined.cu:5:61: error: 'turn' is never inlined, and in a stage a math function in it could get a constant argument (in the kernel 'twice') [ksplit-approximate]

__device__ __noinline__ void turn(float *data, float angle) {
  data[threadIdx.x] += 1;
  // ksplit: cut
  data[threadIdx.x] *= __sinf(angle);
}

__global__ void twice(float *data) {
  turn(data, 0.3f);
  turn(data, 0.7f);
}

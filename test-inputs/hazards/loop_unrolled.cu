// Unrolled, the original folds each sine exactly. A stage would not.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
// CHECK-COUNT-6: loop_unrolled.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}} [ksplit-approximate]
// CHECK: note:
// CHECK-NOT: error:

__device__ void turn(float *data, int k) {
  data[threadIdx.x] += 1;
  // ksplit: cut
  data[threadIdx.x] *= __sinf(0.3f * k);
}

__global__ void counted(float *data) {
  for (int k = 0; k < 4; ++k)
    turn(data, k);
}

__global__ void doubling(float *data) {
  for (int k = 1; k < 16; k *= 2)
    turn(data, k);
}

__global__ void countedInBody(float *data) {
  int k = 0;
  while (k < 4 && data[threadIdx.x] < 9) {
    turn(data, k);
    ++k;
  }
}

__global__ void testedLast(float *data) {
  int k = 0;
  do
    turn(data, k);
  while (++k != 4);
}

__global__ void leftInTheMiddle(float *data) {
  for (int k = 0;; ++k) {
    turn(data, k);
    if (k == 3)
      break;
  }
}

__global__ void overRange(float *data) {
  const int factors[] = {1, 2, 5};
  for (int k : factors)
    turn(data, k);
}

// The data ends these, so they stay loops.
__global__ void endedByAFlag(float *data) {
  bool alive = true;
  for (int k = 0; alive; ++k) {
    turn(data, k);
    if (data[threadIdx.x] > 9)
      alive = false;
  }
}

__global__ void endedByAValue(float *data) {
  float left = 1;
  for (int k = 0; left > 0.1f; ++k) {
    turn(data, k);
    left *= data[threadIdx.x];
  }
}


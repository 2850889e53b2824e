// Unrolled, the original folds each sine exactly. A stage would not.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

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


// CHECK: loop_unrolled.cu:12:3: error: if this loop is unrolled, a math function gets a constant argument, and a cut in it could change that result [ksplit-approximate]
// CHECK-NEXT: loop_unrolled.cu:12:3: note: put '#pragma unroll 1' before the loop
// CHECK-NEXT: loop_unrolled.cu:17:3: error: if this loop is unrolled, a math function gets a constant argument, and a cut in it could change that result [ksplit-approximate]
// CHECK-NEXT: loop_unrolled.cu:17:3: note: put '#pragma unroll 1' before the loop
// CHECK-NEXT: loop_unrolled.cu:23:3: error: if this loop is unrolled, a math function gets a constant argument, and a cut in it could change that result [ksplit-approximate]
// CHECK-NEXT: loop_unrolled.cu:23:3: note: put '#pragma unroll 1' before the loop
// CHECK-NEXT: loop_unrolled.cu:31:3: error: if this loop is unrolled, a math function gets a constant argument, and a cut in it could change that result [ksplit-approximate]
// CHECK-NEXT: loop_unrolled.cu:31:3: note: put '#pragma unroll 1' before the loop
// CHECK-NEXT: loop_unrolled.cu:37:3: error: if this loop is unrolled, a math function gets a constant argument, and a cut in it could change that result [ksplit-approximate]
// CHECK-NEXT: loop_unrolled.cu:37:3: note: put '#pragma unroll 1' before the loop
// CHECK-NEXT: loop_unrolled.cu:46:3: error: if this loop is unrolled, a math function gets a constant argument, and a cut in it could change that result [ksplit-approximate]
// CHECK-NEXT: loop_unrolled.cu:46:3: note: put '#pragma unroll 1' before the loop
// CHECK-NOT: error:

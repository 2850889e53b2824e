// A declaration after the callee adds a default argument, which lets another overload fit.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__device__ inline int scale(double) { return 1; }
__device__ inline int scale(int, int) { return 777777; }

__device__ inline int apply(int *out) {
  int seen = atomicAdd(out + 64, 1);
  // ksplit: cut
  // CHECK: later_default.cu:[[@LINE+1]]:10: error: in a stage, 'scale' would mean another function {{.*}}[ksplit-meaning]
  return scale(seen);
}

__device__ inline int scale(int, int = 2);

__global__ void resize(int *out) { out[threadIdx.x] = apply(out); }

void start(int *out) { resize<<<1, 32>>>(out); }

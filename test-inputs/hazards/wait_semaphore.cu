// A counting semaphore: take a permit, and put it back and try again if there was none.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__global__ void limited(int *permits, float *out) {
  // CHECK: wait_semaphore.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait for another thread, {{.*}} [ksplit-spin-wait]
  while (atomicSub(permits, 1) <= 0)
    atomicAdd(permits, 1);
  out[blockIdx.x] += 1;
  // ksplit: cut
  out[blockIdx.x] *= 2;
  atomicAdd(permits, 1);
}

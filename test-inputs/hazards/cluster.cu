// The blocks of a cluster must run together.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__global__ void __cluster_dims__(2, 1, 1) kernel(int *data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] *= 3;
  // ksplit: cut
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;");
  data[i] += 1;
}

void start(int *data) { kernel<<<8, 64>>>(data); }

// CHECK: cluster.cu:5:43: error: the kernel runs in clusters [ksplit-cluster]
// CHECK-NEXT: cluster.cu:5:43: note: split it yourself, between its cluster phases
// CHECK-NOT: error:

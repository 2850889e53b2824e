// A class is incomplete in a callee and complete at the kernel, where its pointer converts to its base.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

struct Node {};
struct Leaf;

__device__ inline int kindOf(const void *) { return 1; }
__device__ inline int kindOf(const Node *) { return 777777; }

__device__ inline int inspect(const Leaf *leaf, int *out) {
  atomicAdd(out + 64, 1);
  // ksplit: cut
  // CHECK: completed_class.cu:[[@LINE+1]]:10: error: in a stage, 'kindOf' would mean another function {{.*}}[ksplit-meaning]
  return kindOf(leaf);
}

struct Leaf : Node {};

__global__ void visit(int *out, const Leaf *leaf) { out[threadIdx.x] = inspect(leaf, out); }

void start(int *out) { visit<<<1, 32>>>(out, nullptr); }

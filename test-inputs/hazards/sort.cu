// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__global__ void unknownKey(const int *kinds, int *out) {
  { int kind = kinds[threadIdx.x]; out[threadIdx.x] = kind; }
  // CHECK: sort.cu:[[@LINE+2]]:{{[0-9]+}}: error: the key 'kind' is no local number that is in scope at the cut [ksplit-sort]
  // ksplit: sort kind
  out[threadIdx.x] += 1;
}

__global__ void noKey(int *out) {
  // CHECK: sort.cu:[[@LINE+2]]:{{[0-9]+}}: error: threads cannot be sorted here, as a sort takes one key or two [ksplit-sort]
  // ksplit: sort
  out[threadIdx.x] += 1;
}

__global__ void inLoop(const int *kinds, int *out, int n) {
  for (int k = 0; k < n; ++k) {
    int kind = kinds[threadIdx.x + k];
    // CHECK: sort.cu:[[@LINE+2]]:{{[0-9]+}}: error: threads cannot be sorted here, as the cut is in a loop [ksplit-sort]
    // ksplit: sort kind
    out[threadIdx.x] += kind;
  }
}

__global__ void second(const int *kinds, int *out) {
  // ksplit: cut
  int kind = kinds[threadIdx.x];
  out[threadIdx.x] = 1;
  // CHECK: sort.cu:[[@LINE+2]]:{{[0-9]+}}: error: threads cannot be sorted here, as a sort must be the first cut{{.*}} [ksplit-sort]
  // ksplit: sort kind
  out[threadIdx.x] += kind;
}

__global__ void shuffles(const int *kinds, int *out) {
  int kind = kinds[threadIdx.x];
  // CHECK: sort.cu:[[@LINE+2]]:{{[0-9]+}}: error: threads cannot be sorted here, as the code after the cut uses barriers{{.*}} [ksplit-sort]
  // ksplit: sort kind
  out[threadIdx.x] = __shfl_xor_sync(~0u, kind, 1);
}

__device__ int own() { return threadIdx.x; }

__global__ void hiddenIndex(const int *kinds, int *out) {
  int kind = kinds[threadIdx.x];
  // CHECK: sort.cu:[[@LINE+2]]:{{[0-9]+}}: error: threads cannot be sorted here, as a callee reads the thread's or the block's index [ksplit-sort]
  // ksplit: sort kind
  out[own()] = kind;
}

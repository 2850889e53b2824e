// The tile has another address in the next stage than the one that was stored.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__global__ void kernel(int *data) {
  __shared__ int tile[64];
  __shared__ int *partners[64];
  tile[threadIdx.x] = data[threadIdx.x];
  partners[63 - threadIdx.x] = tile + threadIdx.x;
  __syncthreads();
  // ksplit: cut
  data[threadIdx.x] = *partners[threadIdx.x];
}

void start(int *data) { kernel<<<1, 64>>>(data); }

// CHECK: shared_escape.cu:12:3: error: the address of the shared memory 'tile' is stored in memory, where the next stage cannot correct it [ksplit-escape]
// CHECK-NEXT: shared_escape.cu:12:3: note: store an index in place of the address
// CHECK-NOT: error:

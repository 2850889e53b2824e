// Shared memory that is no table, and so keeps threads in their blocks.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__device__ int ownBlock() { return blockIdx.x; }

__device__ void meetIf(bool takesPart) {
  if (!takesPart)
    return;
  __syncthreads();
}

__global__ void ownTile(int *in, int *out, int n) {
  __shared__ int table[64];
  // CHECK: shared_tables.cu:[[@LINE+1]]:{{[0-9]+}}: error: threads cannot be regrouped, as the shared memory 'table' may depend on blockIdx or gridDim [ksplit-shared-memory]
  int i = blockIdx.x * 64 + threadIdx.x;
  table[threadIdx.x] = in[i];
  __syncthreads();
  int kind = in[blockIdx.x * 64 + threadIdx.x];
  // ksplit: sort kind
  out[blockIdx.x * 64 + threadIdx.x] = table[kind];
}

__global__ void guardedByBlock(int *in, int *out, int n) {
  __shared__ int table[64];
  table[threadIdx.x] = in[threadIdx.x];
  // CHECK: shared_tables.cu:[[@LINE+1]]:{{[0-9]+}}: error: threads cannot be regrouped, as the shared memory 'table' may depend on blockIdx or gridDim [ksplit-shared-memory]
  if (blockIdx.x == 1)
    table[threadIdx.x] = 0;
  __syncthreads();
  int kind = in[blockIdx.x * 64 + threadIdx.x];
  // ksplit: sort kind
  out[blockIdx.x * 64 + threadIdx.x] = table[kind];
}

__global__ void chosenByBlock(int *in, int *out, int n) {
  __shared__ int table[64];
  int scale = 1;
  // CHECK: shared_tables.cu:[[@LINE+1]]:{{[0-9]+}}: error: threads cannot be regrouped, as the shared memory 'table' may depend on blockIdx or gridDim [ksplit-shared-memory]
  if (blockIdx.x == 1)
    scale = 2;
  table[threadIdx.x] = scale;
  __syncthreads();
  int kind = in[blockIdx.x * 64 + threadIdx.x];
  // ksplit: sort kind
  out[blockIdx.x * 64 + threadIdx.x] = table[kind];
}

__global__ void blockInCallee(int *in, int *out, int n) {
  __shared__ int table[64];
  // CHECK: shared_tables.cu:[[@LINE+1]]:{{[0-9]+}}: error: threads cannot be regrouped, as the shared memory 'table' may depend on blockIdx or gridDim [ksplit-shared-memory]
  table[threadIdx.x] = ownBlock();
  __syncthreads();
  int kind = in[blockIdx.x * 64 + threadIdx.x];
  // ksplit: sort kind
  out[blockIdx.x * 64 + threadIdx.x] = table[kind];
}

__global__ void throughOtherShared(int *in, int *out, int n) {
  __shared__ int table[64], tile[64];
  // CHECK: shared_tables.cu:[[@LINE+1]]:{{[0-9]+}}: error: threads cannot be regrouped, as the shared memory 'table' may depend on blockIdx or gridDim [ksplit-shared-memory]
  tile[threadIdx.x] = blockIdx.x;
  __syncthreads();
  table[threadIdx.x] = tile[63 - threadIdx.x];
  __syncthreads();
  int kind = in[blockIdx.x * 64 + threadIdx.x];
  // ksplit: sort kind
  out[blockIdx.x * 64 + threadIdx.x] = table[kind];
}

__global__ void fromOutput(int *in, int *out, int n) {
  __shared__ int table[64];
  // CHECK: shared_tables.cu:[[@LINE+1]]:{{[0-9]+}}: error: threads cannot be regrouped, as the shared memory 'table' may depend on memory that the kernel writes [ksplit-shared-memory]
  table[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  int kind = in[blockIdx.x * 64 + threadIdx.x];
  // ksplit: sort kind
  out[blockIdx.x * 64 + threadIdx.x] = table[kind];
}

__global__ void fromAtomic(int *in, int *out, int n) {
  __shared__ int table[64];
  // CHECK: shared_tables.cu:[[@LINE+1]]:{{[0-9]+}}: error: threads cannot be regrouped, as the shared memory 'table' may depend on an atomic, a volatile access, a clock or the like [ksplit-shared-memory]
  table[threadIdx.x] = atomicAdd(in, 1);
  __syncthreads();
  int kind = in[blockIdx.x * 64 + threadIdx.x];
  // ksplit: sort kind
  out[blockIdx.x * 64 + threadIdx.x] = table[kind];
}

__global__ void fromClock(int *in, int *out, int n) {
  __shared__ int table[64];
  // CHECK: shared_tables.cu:[[@LINE+1]]:{{[0-9]+}}: error: threads cannot be regrouped, as the shared memory 'table' may depend on an atomic, a volatile access, a clock or the like [ksplit-shared-memory]
  table[threadIdx.x] = clock();
  __syncthreads();
  int kind = in[blockIdx.x * 64 + threadIdx.x];
  // ksplit: sort kind
  out[blockIdx.x * 64 + threadIdx.x] = table[kind];
}

__global__ void leavesEarly(int *in, int *out, int n) {
  // CHECK: shared_tables.cu:[[@LINE+1]]:{{[0-9]+}}: error: threads cannot be regrouped, as the shared memory 'table' is filled by code with a barrier or a warp intrinsic that some threads may not reach [ksplit-shared-memory]
  __shared__ int table[64];
  table[threadIdx.x] = in[threadIdx.x];
  if (threadIdx.x >= n)
    return;
  __syncthreads();
  int kind = in[blockIdx.x * 64 + threadIdx.x];
  // ksplit: sort kind
  out[blockIdx.x * 64 + threadIdx.x] = table[kind];
}

__global__ void barrierInBranch(int *in, int *out, int n) {
  // CHECK: shared_tables.cu:[[@LINE+1]]:{{[0-9]+}}: error: threads cannot be regrouped, as the shared memory 'table' is filled by code with a barrier or a warp intrinsic that some threads may not reach [ksplit-shared-memory]
  __shared__ int table[64];
  table[threadIdx.x] = in[threadIdx.x];
  if (threadIdx.x < n)
    __syncthreads();
  int kind = in[blockIdx.x * 64 + threadIdx.x];
  // ksplit: sort kind
  out[blockIdx.x * 64 + threadIdx.x] = table[kind];
}

__global__ void barrierInCallee(int *in, int *out, int n) {
  // CHECK: shared_tables.cu:[[@LINE+1]]:{{[0-9]+}}: error: threads cannot be regrouped, as the shared memory 'table' is filled by code with a barrier or a warp intrinsic that some threads may not reach [ksplit-shared-memory]
  __shared__ int table[64];
  table[threadIdx.x] = in[threadIdx.x];
  meetIf(threadIdx.x < n);
  int kind = in[blockIdx.x * 64 + threadIdx.x];
  // ksplit: sort kind
  out[blockIdx.x * 64 + threadIdx.x] = table[kind];
}

__global__ void barrierInAssembly(int *in, int *out, int n) {
  // CHECK: shared_tables.cu:[[@LINE+1]]:{{[0-9]+}}: error: threads cannot be regrouped, as the shared memory 'table' is filled by code with a barrier or a warp intrinsic that some threads may not reach [ksplit-shared-memory]
  __shared__ int table[64];
  table[threadIdx.x] = in[threadIdx.x];
  asm volatile("bar.sync 0;" ::: "memory");
  int kind = in[blockIdx.x * 64 + threadIdx.x];
  // ksplit: sort kind
  out[blockIdx.x * 64 + threadIdx.x] = table[kind];
}

__global__ void addressStored(int *in, int *out, int n) {
  // CHECK: shared_tables.cu:[[@LINE+1]]:{{[0-9]+}}: error: threads cannot be regrouped, as the shared memory 'table' has its address stored in memory [ksplit-shared-memory]
  __shared__ int table[64];
  table[threadIdx.x] = in[threadIdx.x];
  __shared__ int *entries[64];
  entries[threadIdx.x] = table;
  __syncthreads();
  int kind = in[blockIdx.x * 64 + threadIdx.x];
  // ksplit: sort kind
  out[blockIdx.x * 64 + threadIdx.x] = table[kind];
}

__global__ void dynamic(int *in, int *out, int n) {
  // CHECK: shared_tables.cu:[[@LINE+1]]:{{[0-9]+}}: error: threads cannot be regrouped, as the shared memory 'table' is dynamic [ksplit-shared-memory]
  extern __shared__ int table[];
  table[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  int kind = in[blockIdx.x * 64 + threadIdx.x];
  // ksplit: sort kind
  out[blockIdx.x * 64 + threadIdx.x] = table[kind];
}

__global__ void writtenLater(int *in, int *out, int n) {
  __shared__ int table[64];
  table[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  int kind = in[blockIdx.x * 64 + threadIdx.x];
  // CHECK: shared_tables.cu:[[@LINE+2]]:{{[0-9]+}}: error: threads cannot be regrouped, as the shared memory 'table' may be written after a cut [ksplit-shared-memory]
  // ksplit: sort kind
  table[threadIdx.x] += kind;
  out[blockIdx.x * 64 + threadIdx.x] = table[threadIdx.x];
}

void start(int *in, int *out) {
  ownTile<<<2, 64>>>(in, out, 64);
  guardedByBlock<<<2, 64>>>(in, out, 64);
  chosenByBlock<<<2, 64>>>(in, out, 64);
  blockInCallee<<<2, 64>>>(in, out, 64);
  throughOtherShared<<<2, 64>>>(in, out, 64);
  fromOutput<<<2, 64>>>(in, out, 64);
  fromAtomic<<<2, 64>>>(in, out, 64);
  fromClock<<<2, 64>>>(in, out, 64);
  leavesEarly<<<2, 64>>>(in, out, 64);
  barrierInBranch<<<2, 64>>>(in, out, 64);
  barrierInCallee<<<2, 64>>>(in, out, 64);
  barrierInAssembly<<<2, 64>>>(in, out, 64);
  addressStored<<<2, 64>>>(in, out, 64);
  dynamic<<<2, 64, 256>>>(in, out, 64);
  writtenLater<<<2, 64>>>(in, out, 64);
}

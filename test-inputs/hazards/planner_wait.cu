// No marker. Each row waits for the rows that it depends on, and then does heavy work.
// RUN: rm -rf %t && ksplit split %s --root %S --out %t -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: cmp %s %t/planner_wait.cu

// Needs about 2 * N * N registers.
template <int N> __device__ inline double iterate(double seed, int sweeps) {
  double m[N][N], sum = 0;
#pragma unroll
  for (int cell = 0; cell < N * N; ++cell)
    m[cell / N][cell % N] = seed / (cell + 2);
#pragma unroll 1
  for (int sweep = 0; sweep < sweeps; ++sweep)
#pragma unroll
    for (int cell = 0; cell < N * N; ++cell)
      sum += m[cell / N][cell % N] = 0.5 * m[cell / N][cell % N] + 0.25 * m[cell % N][(cell / N + 1) % N];
  return sum;
}

// Needs few registers, and waits for memory.
__device__ inline int walk(const int *links, int node) {
  for (int hop = 0; hop < 32; ++hop)
    node = links[node];
  return node;
}

__global__ void sweep(const int *links, const int *start, const int *column, volatile double *x,
                      volatile int *ready) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  double sum = walk(links, row);
  // CHECK: planner_wait.cu:[[@LINE+1]]:{{[0-9]+}}: warning: this loop may wait for another thread, {{.*}} [ksplit-spin-wait]
  for (int entry = start[row]; entry < start[row + 1];)
    if (ready[column[entry]])
      sum += x[column[entry++]];
  double solved = iterate<10>(sum, 4);
  x[row] = solved + walk(links, row + 1);
  __threadfence();
  ready[row] = 1;
}

void run(const int *links, const int *start, const int *column, double *x, int *ready) {
  sweep<<<8192, 128>>>(links, start, column, x, ready);
}

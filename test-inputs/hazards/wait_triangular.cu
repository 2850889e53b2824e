// A sparse triangular solve with no barriers: each row waits for the rows that it depends on.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t

__global__ void solveRows(const int *start, const int *column, const double *value,
                          const double *b, volatile double *x, volatile int *ready, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n)
    return;
  double sum = 0;
  int entry = start[row];
  // CHECK: wait_triangular.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait for another thread, {{.*}} [ksplit-spin-wait]
  while (entry < start[row + 1] - 1)
    if (ready[column[entry]]) {
      sum += value[entry] * x[column[entry]];
      ++entry;
    }
  // ksplit: cut
  x[row] = (b[row] - sum) / value[entry];
  __threadfence();
  ready[row] = 1;
}

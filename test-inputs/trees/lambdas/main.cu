#include "step.cuh"
#include <cstdio>

void stepAgain(int *cells, int n);

int main() {
  int *cells, first = 1;
  cudaMalloc(&cells, 100 * sizeof *cells);
  cudaMemcpy(cells, &first, sizeof first, cudaMemcpyHostToDevice);
  step(cells, 100, 7);
  stepAgain(cells, 100);
  cudaMemcpy(&first, cells, sizeof first, cudaMemcpyDeviceToHost);
  printf("%d\n", first);
  return first != 35;
}

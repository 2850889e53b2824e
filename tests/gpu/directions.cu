// One thread a cell, launched for three directions in turn. A callee reads
// blockIdx and gridDim, so a part of the grid is no smaller problem.
#include <cstdio>
#include <cstdlib>

static __device__ int cellIndex() {
  return ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x) *
             blockDim.x +
         threadIdx.x;
}

__global__ void flux(const float *state, float *fluxes, int cells, int stride,
                     int species) {
  int cell = cellIndex();
  if (cell + stride >= cells)
    return;
  float parts[32];
  for (int part = 0; part < species; ++part)
    parts[part] = state[cell] * part - state[cell + stride];
  for (int sweep = 0; sweep < 8; ++sweep)
    for (int part = 1; part < species; ++part)
      parts[part] += 0.25f * (parts[part - 1] - parts[part]);
  fluxes[cell] = parts[species - 1] + stride + 1;
}

int main(int argc, char **argv) {
  int side = argc > 1 ? std::atoi(argv[1]) : 160, cells = side * side * side;
  float *state, *fluxes;
  cudaMalloc(&state, cells * sizeof *state);
  cudaMalloc(&fluxes, cells * sizeof *fluxes);
  cudaMemset(state, 0x3c, cells * sizeof *state);
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  for (int step = 0; step < 4; ++step) {
    cudaEventRecord(start);
    for (int stride : {1, side, side * side})
      flux<<<dim3(1, side, side - (stride > 1)), side>>>(state, fluxes, cells,
                                                         stride, 24);
    cudaEventRecord(stop);
  }
  float milliseconds = 0;
  cudaEventSynchronize(stop);
  cudaEventElapsedTime(&milliseconds, start, stop);
  std::printf("%.4f ms\n", milliseconds);
  return cudaGetLastError() != cudaSuccess;
}

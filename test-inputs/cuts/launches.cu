// Launch shapes and streams. In batches, the built-in indices keep their values.
#include "include/data.cuh"

__global__ void volume(double *a, int nx, int ny, int nz) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= nx || y >= ny || z >= nz)
    return;
  double &cell = a[(z * ny + y) * nx + x];
  double old = cell++;
  // ksplit: cut
  cell += old * (gridDim.x + 10 * gridDim.y + 100 * gridDim.z) + blockIdx.z;
}

__device__ int globalIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ __noinline__ int fromTheEnd() { return gridDim.x - blockIdx.x; }

__global__ void indexInCallee(double *a, int n) {
  if (globalIndex() >= n)
    return;
  double old = a[globalIndex()]++;
  // ksplit: cut
  a[globalIndex()] += old * fromTheEnd();
}

__global__ void gridStride(double *a, double *sums, int n) {
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  double sum = 0;
  for (int i = first; i < n; i += gridDim.x * blockDim.x)
    sum += a[i]++;
  // ksplit: cut
  for (int i = first; i < n; i += gridDim.x * blockDim.x)
    a[i] /= sum;
  sums[first] = sum;
}

int evaluations = 0;
template <class T> T counted(T value) {
  ++evaluations;
  return value;
}

int main() {
  double *a = reals(13 * 11 * 7);
  // Blocks of 30 and 35 threads: no multiple of a warp.
  volume<<<dim3(3, 4, 4), dim3(5, 3, 2)>>>(a, 13, 11, 7);
  volume<<<dim3(2, 16), dim3(7, 5)>>>(a, 13, 77, 1);
  volume<<<dim3(1, 1, 9), dim3(1, 1, 40)>>>(a, 1, 1, kCount);
  indexInCallee<<<(kCount + 47) >> 4, 16>>>(a, kCount);
  gridStride<<<3, 40>>>(a, reals(120), kCount);
  check(cudaDeviceSynchronize());

  cudaStream_t streams[2];
  double *arrays[2] = {reals(), reals()};
  for (cudaStream_t &stream : streams)
    check(cudaStreamCreate(&stream));
  for (int k = 0; k < 4; ++k)
    if (k % 3)
      indexInCallee<<<counted(kGrid), counted(kBlock), counted(16), counted(streams[k % 2])>>>(
          counted(arrays[k % 2]), counted(kCount));
    else
      indexInCallee<<<1, 1024, 0, streams[k % 2]>>>(arrays[k % 2], kCount);
  printf("%d evaluations\n", evaluations);
  return finish();
}

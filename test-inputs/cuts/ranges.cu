// Cuts in loops over ranges.
#include "include/data.cuh"

struct Counter {
  int at, stride;
  __device__ int operator*() const { return at; }
  __device__ void operator++() { at += stride; }
  __device__ bool operator!=(const Counter &end) const { return at < end.at; }
};

struct Strided {
  int count;
  __device__ Counter begin() const {
    return {int(blockIdx.x * blockDim.x + threadIdx.x), int(gridDim.x * blockDim.x)};
  }
  __device__ Counter end() const { return {count, 0}; }
};

struct Row {
  double values[3];
  __device__ double *begin() { return values; }
  __device__ double *end() { return values + 3; }

  __device__ void damp(double *total) {
    for (double &value : values) {
      *total += value;
      // ksplit: cut
      value /= *total;
    }
  }
};

__device__ const double kWeights[] = {0.5, 0.25, 2};

__global__ void arrays(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double table[2][3] = {{1, a[i], 3}, {out[i], 5, 6}};
  for (auto &row : table)
    for (double &position : row) {
      if (position == 3)
        continue;
      out[i] += position;
      // ksplit: cut
      position *= out[i];
      if (position > 40)
        break;
    }
  // The pragma stays with its loop.
#pragma unroll 1
  for (const double weight : kWeights) {
    a[i] += weight;
    // ksplit: cut
    a[i] *= table[0][1] + table[1][2];
  }
}

__global__ void temporary(double *a, double *out, int n) {
  for (int i : Strided{n}) {
    const double old = a[i];
    a[i] = out[i];
    // ksplit: cut
    out[i] += old;
  }
}

__global__ void members(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  Row row = {{a[i], 1, 2}};
  row.damp(out + i);
  for (double row : row)
    // ksplit: cut
    a[i] = a[i] * 0.5 + row;
}

int main() {
  arrays<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  temporary<<<2, kBlock>>>(reals(), reals(), kCount);
  members<<<kGrid, kBlock>>>(reals(), reals(), kCount);
  return finish();
}

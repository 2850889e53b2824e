// Threads that go on in the order of their keys. The grids are larger than one
// block of the sort, so that all of its kernels run.
#include "include/data.cuh"

constexpr int kMany = 5000;

struct Sample {
  float level;
  short kind;
};

enum class Mood { Calm, Wild };

__device__ double walk(double x, int steps) {
  for (int step = 0; step < steps; ++step)
    x = x * x / (1 + x) + 0.25;
  return x;
}

// Few bins, threads that leave early, and an effect before the cut.
__global__ void byTrips(const int *kinds, double *data, int *visits, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n || kinds[i] % 7 == 0)
    return;
  double x = data[i];
  data[i] = -1;
  int trips = kinds[i] % 9;
  // ksplit: sort trips
  data[i] = walk(x, trips) + threadIdx.x + gridDim.x;
  atomicAdd(&visits[i], 1);
}

// Many bins, members as keys, a field named as the sort's, and blocks of no whole warps.
__global__ void byPair(const int *kinds, const double *in, double *out, int n) {
  int i = (blockIdx.y * gridDim.x + blockIdx.x) * 50 + threadIdx.y * 10 + threadIdx.x;
  if (i < n) {
    Sample sample{float(in[i]), short(kinds[i] % 5)};
    double key = out[i];
    out[i] = 0;
    /* ksplit: sort sample.kind, sample.level */
    out[i] += key + walk(sample.level, sample.kind) + blockIdx.y;
  }
}

// Keys that are no numbers, or far outside the others.
__global__ void byOddKeys(const int *kinds, double *data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  double zero = data[i] * 0, odd[] = {zero / zero, 1 / zero, -1 / zero, 1e29, -1e300, 1e-44};
  double key = kinds[i] % 50 < 6 ? odd[kinds[i] % 50] : data[i];
  Mood mood = kinds[i] % 2 ? Mood::Calm : Mood::Wild;
  // ksplit: sort key, mood
  data[i] += mood == Mood::Wild ? 1 : 2;
}

__device__ void settle(double *cell, int steps) {
  int twice = 2 * steps;
  // ksplit: sort twice
  *cell = walk(*cell, twice);
}

// After a barrier, in a callee and in one arm. All threads then meet again.
__global__ void betweenBarriers(const int *kinds, double *data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int odd = __syncthreads_count(kinds[i] % 2);
  if (kinds[i] % 3 < n)
    settle(&data[i], odd % 4);
  // ksplit: cut
  data[i] += __syncthreads_count(data[i] > 0.4);
}

__global__ void byParameter(const int *kinds, double *data, int steps) {
  steps += kinds[threadIdx.x] % 3;
  // ksplit: sort steps
  data[threadIdx.x] = walk(data[threadIdx.x], steps);
}

int main() {
  byParameter<<<1, kBlock>>>(integers(), reals(), 1);
  constexpr int kBlocks = (kMany + kBlock - 1) / kBlock, kAll = kBlocks * kBlock;
  byTrips<<<kBlocks, kBlock>>>(integers(kMany), reals(kMany), integers(kMany), kMany);
  byTrips<<<kGrid, kBlock>>>(integers(), reals(), integers(), kCount);
  byPair<<<dim3(20, 5), dim3(10, 5)>>>(integers(kMany), reals(kMany), reals(kMany), kMany - 9);
  byOddKeys<<<kBlocks, kBlock>>>(integers(kMany), reals(kMany), kMany);
  // No thread gets to the sort in the second.
  for (int n : {2, 0})
    betweenBarriers<<<kBlocks, kBlock>>>(integers(kAll), reals(kAll), n);
  return finish();
}

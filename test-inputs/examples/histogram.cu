// A histogram of filtered pixels: bins in shared memory, pixels from a texture,
// weights in constant memory, and an unrolled filter that sets the registers.
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <vector>

namespace cg = cooperative_groups;

constexpr int kBins = 128;
constexpr int kTaps = 96;
constexpr int kPixelsPerThread = 2;

__constant__ float gWeights[kTaps];

__device__ float filter(cudaTextureObject_t image, int at) {
  float taps[kTaps];
#pragma unroll
  for (int k = 0; k < kTaps; ++k)
    taps[k] = tex1Dfetch<float>(image, at + k);
  float mean = 0, spread = 0;
#pragma unroll
  for (int k = 0; k < kTaps; ++k)
    mean += gWeights[k] * taps[k];
#pragma unroll
  for (int k = 0; k < kTaps; ++k)
    spread += gWeights[k] * fabsf(taps[k] - mean);
  return mean + spread;
}

__global__ void histogram(cudaTextureObject_t image, unsigned *cumulative, unsigned *brightest, int n) {
  using Scan = cub::BlockScan<unsigned, kBins>;
  using Reduce = cub::BlockReduce<unsigned, kBins>;
  __shared__ unsigned bins[kBins];
  __shared__ union {
    Scan::TempStorage scan;
    Reduce::TempStorage reduce;
  } room;
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  bins[block.thread_rank()] = 0;
  block.sync();

  unsigned highest = 0;
#pragma unroll
  for (int k = 0; k < kPixelsPerThread; ++k) {
    int at = (blockIdx.x * kPixelsPerThread + k) * kBins + threadIdx.x;
    // ksplit: cut
    float value = filter(image, min(at, n - 1));
    // ksplit: cut
    unsigned bin = min(unsigned(value * kBins), kBins - 1u);
    highest = max(highest, bin);
    if (at < n)
      atomicAdd(&bins[bin], 1u);
  }
  block.sync();
  unsigned below = 0;
  Scan(room.scan).InclusiveSum(bins[block.thread_rank()], below);
  highest = max(highest, warp.shfl_xor(highest, 1));
  // ksplit: cut
  block.sync();
  atomicAdd(&cumulative[block.thread_rank()], below + bins[warp.thread_rank()] % 2);
  unsigned sum = Reduce(room.reduce).Sum(highest);
  if (block.thread_rank() == 0)
    atomicMax(brightest, sum);
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 20000;
  std::vector<float> pixels(n + kTaps), weights(kTaps, 1.0f / kTaps);
  for (size_t at = 0; at < pixels.size(); ++at)
    pixels[at] = at * at % 1009 / 1009.0f * (at % 4000) / 4000;
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear.desc = cudaCreateChannelDesc<float>();
  resource.res.linear.sizeInBytes = pixels.size() * sizeof(float);
  cudaMalloc(&resource.res.linear.devPtr, resource.res.linear.sizeInBytes);
  cudaMemcpy(resource.res.linear.devPtr, pixels.data(), resource.res.linear.sizeInBytes, cudaMemcpyHostToDevice);
  cudaTextureDesc sampling{};
  cudaTextureObject_t image = 0;
  cudaCreateTextureObject(&image, &resource, &sampling, nullptr);
  cudaMemcpyToSymbol(gWeights, weights.data(), sizeof gWeights);
  unsigned *results = nullptr, host[kBins + 1];
  cudaMalloc(&results, sizeof host);
  cudaMemset(results, 0, sizeof host);
  constexpr int kPerBlock = kBins * kPixelsPerThread;
  histogram<<<(n + kPerBlock - 1) / kPerBlock, kBins>>>(image, results, results + kBins, n);
  if (cudaMemcpy(host, results, sizeof host, cudaMemcpyDeviceToHost) != cudaSuccess)
    return 1;
  printf("%u pixels are in the lower half of the bins\n", host[kBins / 2 - 1]);
}

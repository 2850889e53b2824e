// Functions that only nvcc declares, and the toolkit's own assembly, around a cut.
#include <cooperative_groups.h>
#include <cstdio>
#include <cuda_fp16.h>
namespace cg = cooperative_groups;

__global__ void hinted(int *cells, float4 *wide) {
  cg::thread_block block = cg::this_thread_block();
  int *own = cells + 8 * block.thread_rank();
  __stcs(own, 1);
  __stcg(own + 1, 2);
  __stwb(own + 2, 3);
  __stwt(own + 3, 4);
  __stcs(wide + threadIdx.x, make_float4(0, 0, 0, 5));
  int sum = __ldca(own) + __ldlu(own + 1) + __ldcs(own + 2) + __ldcg(own + 3);
  __half half = __hadd(__int2half_rn(sum), hexp2(__float2half(__tanhf(sum - 10))));
  __nv_atomic_store_n(own + 4, 6, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
  int old = __nv_atomic_fetch_add(own + 4, 1, __NV_ATOMIC_RELAXED), loaded;
  __nv_atomic_load(own + 4, &loaded, __NV_ATOMIC_ACQUIRE);
  __nv_atomic_thread_fence(__NV_ATOMIC_SEQ_CST);
  block.sync();
  // ksplit: cut
  block.sync();
  sum = __half2int_rn(half) + old + loaded + __ldcs(wide + threadIdx.x).w;
  own[5] = cg::tiled_partition<32>(block).shfl(sum, 1) +
           __nv_atomic_load_n(own + 4, __NV_ATOMIC_ACQUIRE);
}

int main() {
  int *cells, got = 0;
  float4 *wide;
  cudaMalloc(&cells, 8 * 32 * sizeof *cells);
  cudaMalloc(&wide, 32 * sizeof *wide);
  hinted<<<1, 32>>>(cells, wide);
  cudaMemcpy(&got, cells + 5, sizeof got, cudaMemcpyDeviceToHost);
  std::printf("got %d, want %d\n", got, 36);
  return got != 36;
}

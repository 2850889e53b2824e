// A tile of 64 threads keeps its barrier in reserved shared memory, set up only in a kernel that asks for it.
// RUN: rm -rf %t && %exits 1 ksplit split %s --root %S --out %t --force -- -std=c++17 -arch=sm_90 2>&1 | FileCheck %s
// RUN: test ! -e %t
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void pairs(int *out) {
  cg::thread_block block = cg::this_thread_block();
  // CHECK: tile_of_64.cu:[[@LINE+1]]:{{[0-9]+}}: error: this loop may wait for another thread, {{.*}} [ksplit-spin-wait]
  cg::thread_block_tile<64> tile = cg::tiled_partition<64>(block);
  out[threadIdx.x] = tile.thread_rank();
  // ksplit: cut
  tile.sync();
  out[threadIdx.x + 128] = out[threadIdx.x ^ 32];
}

// Stages that may have nothing to do. One wave of blocks strides over the
// user's grid, so that such a stage ends at once.
#ifndef KSPLIT2_RUNTIME_MAPPINGS_STRIDED_CUH
#define KSPLIT2_RUNTIME_MAPPINGS_STRIDED_CUH

#include "../threads.cuh"

namespace ksplit2 {

/// The stage's last parameter takes the batch.
template <class Stage, class... Arguments>
void launchStrided(const Launcher &grid, Stage stage, Arguments &...arguments) {
  const Launch &whole = grid.whole;
  uint64_t wave = detail::residentBlocks(stage, unsigned(volume(whole.block)));
  grid.send(stage, unsigned(detail::lesser(wave, volume(whole.grid))),
            whole.block, whole.sharedBytes, arguments..., grid.batch);
}

/// Runs a copy of `body` for each of this block's share of `grid`.
template <class Body>
__device__ __forceinline__ void forEachBlock(dim3 grid, Body body) {
  uint3 block{blockIdx.x, 0, 0};
  for (;; block.x += gridDim.x) {
    if (block.x >= grid.x) {
      block.y += block.x / grid.x;
      block.x %= grid.x;
      block.z += block.y / grid.y;
      block.y %= grid.y;
      if (block.z >= grid.z)
        return;
    }
    Body copy = body;
    copy(block);
  }
}

} // namespace ksplit2

#endif

// Stages whose threads work alone, in blocks of another size.
#ifndef KSPLIT2_RUNTIME_MAPPINGS_BLOCKS_CUH
#define KSPLIT2_RUNTIME_MAPPINGS_BLOCKS_CUH

#include "../threads.cuh"
#include "grid.cuh"

namespace ksplit2 {

/// The stage's last parameter takes the Threads.
template <class Frame, class Stage, class... Arguments>
void launchInBlocks(const Grid<Frame> &grid, unsigned block, Stage stage,
                    Arguments &...arguments) {
  Threads<Frame> threads(grid.whole, grid.batch, grid.frames);
  grid.send(stage, threads.blocksOf(block), block, 0, arguments..., threads);
}

} // namespace ksplit2

#endif

// Stages that run in the user's own blocks.
#ifndef KSPLIT2_RUNTIME_MAPPINGS_GRID_CUH
#define KSPLIT2_RUNTIME_MAPPINGS_GRID_CUH

#include "../frame.cuh"
#include "../launcher.cuh"

/// A stage's last two parameters, `batch` and `frames`. In a struct, the
/// pointer would lose its __restrict__.
#define KSPLIT2_FRAMES(Frame) ::ksplit2::Batch batch, Frame *__restrict__ frames

/// Gives blockIdx and gridDim the values that they have in the user's launch.
#define KSPLIT2_BLOCK(batch)                                                   \
  KSPLIT2_UNUSED const uint3 blockIdx = (batch).originalBlock();               \
  KSPLIT2_UNUSED const dim3 gridDim = (batch).wholeGrid

/// Also declares the warp's frame, and the thread's lane in it.
#define KSPLIT2_BLOCK_WITH(ownFrame, ownLane, batch, frames)                   \
  KSPLIT2_BLOCK(batch);                                                        \
  KSPLIT2_UNUSED auto &ownFrame = (batch).frameIn(frames, blockIdx);           \
  KSPLIT2_UNUSED const unsigned ownLane = (batch).lane()

namespace ksplit2 {

/// A stage gets its own arguments and then, if it takes them, the batch and the
/// frames.
template <class Frame = NoFrame, size_t = sizeof(Frame)>
class Grid : public Launcher {
  static_assert(Frame::kWarpBytes == 0 || Frame::kWarpBytes == sizeof(Frame),
                "ksplit: stale, or the host sees other types");

public:
  static constexpr size_t kWarpBytes = Frame::kWarpBytes;

  Grid(const Launcher &launcher, void *scratch)
      : Launcher(launcher), frames(static_cast<Frame *>(scratch)) {}

  Frame *frames;

  template <class... Parameters, class... Arguments>
  void launch(void (*stage)(Parameters...), Arguments &...arguments) const {
    sendWith(Count<sizeof...(Parameters) - sizeof...(Arguments)>(), stage,
             arguments...);
  }

  /// For a stage whose callees read blockIdx. Blocks outside the batch leave.
  Grid withAllBlocks() const {
    Grid other = *this;
    other.takesAllBlocks = true;
    return other;
  }

  /// For a stage that needs none of the user's dynamic shared memory.
  Grid withoutShared() const {
    Grid other = *this;
    other.whole.sharedBytes = 0;
    return other;
  }

private:
  template <size_t Number> using Count = std::integral_constant<size_t, Number>;

  template <class Stage, class... Arguments>
  void sendWith(Count<0>, Stage stage, Arguments &...arguments) const {
    send(stage, takesAllBlocks ? batch.wholeGrid : batch.grid, whole.block,
         whole.sharedBytes, arguments...);
  }
  template <class Stage, class... Arguments>
  void sendWith(Count<1>, Stage stage, Arguments &...arguments) const {
    sendWith(Count<0>(), stage, arguments..., batch);
  }
  template <class Stage, class... Arguments>
  void sendWith(Count<2>, Stage stage, Arguments &...arguments) const {
    sendWith(Count<0>(), stage, arguments..., batch, frames);
  }

  bool takesAllBlocks = false;
};

} // namespace ksplit2

#endif

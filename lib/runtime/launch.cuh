// A launch configuration, and the batches in which a large grid runs.
#ifndef KSPLIT2_RUNTIME_LAUNCH_CUH
#define KSPLIT2_RUNTIME_LAUNCH_CUH

#include "basics.h"
#include <cuda_runtime.h>

/// For the names that a macro declares, whether or not the stage needs them.
#define KSPLIT2_UNUSED __attribute__((unused))

namespace ksplit2 {

constexpr unsigned kLanes = 32;

__host__ __device__ inline uint64_t volume(dim3 size) {
  return uint64_t(size.x) * size.y * size.z;
}

struct Original;

/// What stood between <<< and >>>.
struct Launch {
  dim3 grid;
  dim3 block;
  size_t sharedBytes;
  cudaStream_t stream;
  /// Set for the wrapper of a callable.
  Original *original = nullptr;
};

/// The launch that runs a lambda or a functor, which only the wrapper's caller
/// can make.
struct Original {
  /// Null for a library's.
  const void *kernel = nullptr;
  bool waits = false;
  /// The wrapper has left the library's call to its caller.
  bool isWanted = false;
  /// A library's call keeps its own shape, and is repeated only in a check.
  void (*repeat)(Original &self, const Launch &shape) = nullptr;
  /// Called before any stage is sent.
  void (*begin)(Original &self) = nullptr;
};

/// Static, because each file decides for itself what stream 0 means.
static inline Launch launch(dim3 grid, dim3 block, size_t sharedBytes = 0,
                            cudaStream_t stream = nullptr) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  cudaStream_t defaultStream = cudaStreamPerThread;
#else
  cudaStream_t defaultStream = cudaStreamLegacy;
#endif
  return {grid, block, sharedBytes, stream ? stream : defaultStream};
}

namespace detail {
__device__ inline unsigned threadInBlock() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
__device__ inline unsigned threadsInBlock() {
  return blockDim.x * blockDim.y * blockDim.z;
}
} // namespace detail

/// A box of blocks within the user's grid.
struct Batch {
  dim3 wholeGrid;
  uint3 first;
  dim3 grid;
  /// Each block has `blockBytes` of scratch here: its static shared memory, its
  /// dynamic shared memory, and from `arraysOffset` on its threads' arrays.
  unsigned char *blocks = nullptr;
  size_t blockBytes = 0;
  unsigned arraysOffset = 0;
  unsigned dynamicBytes = 0;
  /// Set by a thread that suspends in a loop whose end the host waits for.
  unsigned *waiting = nullptr;

  /// The block's index in the user's grid, in a launch over this batch alone.
  __device__ uint3 originalBlock() const {
    return {first.x + blockIdx.x, first.y + blockIdx.y, first.z + blockIdx.z};
  }

  __device__ bool holds(uint3 block) const {
    return block.x - first.x < grid.x && block.y - first.y < grid.y &&
           block.z - first.z < grid.z;
  }

  __device__ unsigned lane() const { return detail::threadInBlock() % kLanes; }

  /// Within the batch. The scratch cap keeps such numbers within 32 bits.
  __device__ unsigned position(uint3 block) const {
    return block.x - first.x +
           grid.x * (block.y - first.y + grid.y * (block.z - first.z));
  }

  template <class Shared> __device__ Shared &sharedOf(uint3 block) const {
    return *reinterpret_cast<Shared *>(blocks + position(block) * blockBytes);
  }
  /// Shared memory that is alike in all blocks. It ends where `blocks` start.
  template <class Tables> __device__ Tables &tables() const {
    return *reinterpret_cast<Tables *>(blocks - sizeof(Tables));
  }
  __device__ unsigned char *arraysOf(uint3 block) const {
    return blocks + position(block) * blockBytes + arraysOffset;
  }

  /// The frame of this thread's warp.
  template <class Frame, size_t = sizeof(Frame)>
  __device__ Frame &frameIn(Frame *frames, uint3 block) const {
    unsigned warps = (detail::threadsInBlock() + kLanes - 1) / kLanes;
    return frames[position(block) * warps + detail::threadInBlock() / kLanes];
  }
};

namespace detail {

/// The largest box of at most `blocks` blocks, evened out so that the last
/// batch is no sliver.
inline dim3 batchShape(dim3 grid, uint64_t blocks) {
  auto fit = [&blocks](unsigned extent) {
    uint64_t parts = (extent - 1) / blocks + 1;
    unsigned size = unsigned((extent + parts - 1) / parts);
    blocks = parts == 1 ? blocks / extent : 1;
    return size;
  };
  dim3 shape;
  shape.x = fit(grid.x);
  shape.y = fit(grid.y);
  shape.z = fit(grid.z);
  return shape;
}

template <class Visit> void forEachBatch(dim3 grid, dim3 shape, Visit visit) {
  auto clip = [](unsigned size, unsigned left) {
    return size < left ? size : left;
  };
  for (unsigned z = 0; z < grid.z; z += shape.z)
    for (unsigned y = 0; y < grid.y; y += shape.y)
      for (unsigned x = 0; x < grid.x; x += shape.x)
        visit(Batch{grid,
                    {x, y, z},
                    dim3(clip(shape.x, grid.x - x), clip(shape.y, grid.y - y),
                         clip(shape.z, grid.z - z))});
}

} // namespace detail
} // namespace ksplit2

#endif

// AMReX's ParallelFor over a count or one box, with or without components.

// A build for another device finds these names too.
KSPLIT2_DESCRIBES(ParallelFor)

#if defined(__CUDACC__) && defined(AMREX_GPU_LAUNCH_FUNCTS_G_H_) &&            \
    defined(AMREX_USE_CUDA) && !defined(KSPLIT2_LIBRARY_AMREX)
#define KSPLIT2_LIBRARY_AMREX

#include "../loop.cuh"

namespace ksplit2 {
namespace libraries {
namespace described {
using ::amrex::ParallelFor;
} // namespace described

struct AmrexCall {
  void begin() {}
  void end() { AMREX_GPU_ERROR_CHECK(); }
};

template <int BlockThreads, class Range, class Body>
Loop<Way<BlockThreads, false>, Range, const Body, AmrexCall>
amrexLoop(const Range &range, const Body &body) {
  return {range, body, ::amrex::Gpu::gpuStream(), false, true, {}};
}

/// A callable takes three indices also in fewer dimensions.
inline Indices<int, 3> amrexIndices(const ::amrex::Box &box) {
  const ::amrex::Dim3 low = ::amrex::lbound(box);
  const ::amrex::Dim3 last = ::amrex::ubound(box);
  const int64_t lows[] = {low.x, low.y, low.z};
  const int64_t highs[] = {int64_t(last.x) + 1, int64_t(last.y) + 1,
                           int64_t(last.z) + 1};
  return {lows, highs};
}

template <class Number>
using IfCount = std::enable_if_t<std::is_integral<Number>::value>;

template <int BlockThreads = AMREX_GPU_MAX_THREADS, class Number, class Body,
          class = IfCount<Number>>
auto ParallelFor(Number count, const Body &body) {
  return amrexLoop<BlockThreads>(interval<Number>(0, count), body);
}

template <int BlockThreads = AMREX_GPU_MAX_THREADS, class Body>
auto ParallelFor(const ::amrex::Box &box, const Body &body) {
  return amrexLoop<BlockThreads>(amrexIndices(box), body);
}

template <int BlockThreads = AMREX_GPU_MAX_THREADS, class Number, class Body,
          class = IfCount<Number>>
auto ParallelFor(const ::amrex::Box &box, Number components, const Body &body) {
  return amrexLoop<BlockThreads>(
      Components<Number, Indices<int, 3>>(amrexIndices(box), components), body);
}

} // namespace libraries
} // namespace ksplit2

#endif

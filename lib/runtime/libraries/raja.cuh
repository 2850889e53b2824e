// RAJA's forall over a range, with one of the cuda_exec policies.

// A build for another device finds these names too.
KSPLIT2_DESCRIBES(forall)

#if defined(__CUDACC__) && defined(RAJA_HPP) && defined(RAJA_ENABLE_CUDA) &&   \
    !defined(KSPLIT2_LIBRARY_RAJA)
#define KSPLIT2_LIBRARY_RAJA

#include "../loop.cuh"

namespace ksplit2 {
namespace libraries {
namespace described {
using ::RAJA::forall;
} // namespace described

/// Other policies may visit an index in several threads.
template <class Policy> struct RajaPolicy {};
template <int BlockThreads, class Concretizer, size_t Blocks, bool IsAsync>
struct RajaPolicy<::RAJA::policy::cuda::cuda_exec_explicit<
    ::RAJA::iteration_mapping::Direct,
    ::RAJA::cuda::IndexGlobal<::RAJA::named_dim::x, BlockThreads,
                              ::RAJA::named_usage::unspecified>,
    Concretizer, Blocks, IsAsync>> {
  using OwnWay = Way<(BlockThreads > 0 ? BlockThreads : 256), true>;
  static constexpr bool kIsAsync = IsAsync;
};

struct RajaCall {
  ::RAJA::resources::Cuda resource;
  bool isAsync;

  void begin() {}
  ::RAJA::resources::EventProxy<::RAJA::resources::Cuda> end() {
    ::RAJA::cuda::launch(resource, isAsync);
    return {resource};
  }
};

template <class Policy, class Index, class Distance, class Body>
Loop<typename RajaPolicy<Policy>::OwnWay, Indices<Index, 1>, Body, RajaCall>
forall(::RAJA::resources::Cuda resource,
       ::RAJA::TypedRangeSegment<Index, Distance> segment, const Body &body,
       std::enable_if_t<std::is_integral<Index>::value, int> = 0) {
  constexpr bool kIsAsync = RajaPolicy<Policy>::kIsAsync;
  using Plugins = ::RAJA::util::PluginRegistry;
  return {interval<Index>(*segment.begin(), *segment.end()),
          body,
          resource.get_stream(),
          !kIsAsync,
          // A plugin may change the callable as it is copied.
          Plugins::begin() == Plugins::end(),
          {resource, kIsAsync}};
}

template <class Policy, class Segment, class Body>
auto forall(const Segment &segment, const Body &body)
    -> decltype(libraries::forall<Policy>(
        ::RAJA::resources::Cuda::get_default(), segment, body)) {
  return libraries::forall<Policy>(::RAJA::resources::Cuda::get_default(),
                                   segment, body);
}

} // namespace libraries
} // namespace ksplit2

#endif

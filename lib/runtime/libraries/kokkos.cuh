// Kokkos's parallel_for over a count, a RangePolicy or an MDRangePolicy.

// A build for another device finds these names too.
KSPLIT2_DESCRIBES(parallel_for)

#if defined(__CUDACC__) && defined(KOKKOS_CORE_HPP) &&                         \
    defined(KOKKOS_ENABLE_CUDA) && !defined(KSPLIT2_LIBRARY_KOKKOS)
#define KSPLIT2_LIBRARY_KOKKOS

#include "../loop.cuh"

namespace ksplit2 {
namespace libraries {
namespace described {
using ::Kokkos::parallel_for;
} // namespace described

/// Shows the stages to a profiling tool, under the call's label.
template <class Body, class Tag> struct KokkosRegion {
  std::string label;
  uint32_t device;
  uint64_t number;

  void begin() {
    if (::Kokkos::Tools::profileLibraryLoaded())
      ::Kokkos::Tools::beginParallelFor(
          ::Kokkos::Impl::ParallelConstructName<Body, Tag>(label).get(), device,
          &number);
  }
  void end() {
    if (::Kokkos::Tools::profileLibraryLoaded())
      ::Kokkos::Tools::endParallelFor(number);
  }
};

template <class... Traits>
auto kokkosIndices(const ::Kokkos::RangePolicy<Traits...> &policy) {
  return interval(policy.begin(), policy.end());
}

template <class... Traits>
auto kokkosIndices(const ::Kokkos::MDRangePolicy<Traits...> &policy) {
  using Policy = ::Kokkos::MDRangePolicy<Traits...>;
  return Indices<typename Policy::index_type, Policy::rank,
                 Policy::inner_direction == ::Kokkos::Iterate::Right>(
      policy.m_lower, policy.m_upper);
}

template <class Space>
using IfCuda = std::enable_if_t<std::is_same<Space, ::Kokkos::Cuda>::value>;

template <class Policy, class Body,
          class AnyIndices = decltype(kokkosIndices(std::declval<Policy>())),
          class = IfCuda<typename Policy::execution_space>>
auto parallel_for(const std::string &label, const Policy &policy,
                  const Body &body) {
  using Tag = typename Policy::work_tag;
  using Range = std::conditional_t<std::is_void<Tag>::value, AnyIndices,
                                   TaggedIndices<Tag, AnyIndices>>;
  int device = -1;
  return Loop<Way<128, false>, Range, const Body, KokkosRegion<Body, Tag>>{
      Range(kokkosIndices(policy)),
      body,
      policy.space().cuda_stream(),
      false,
      cudaGetDevice(&device) == cudaSuccess &&
          device == policy.space().cuda_device(),
      {::Kokkos::Tools::profileLibraryLoaded() ? label : std::string(),
       ::Kokkos::Profiling::Experimental::device_id(policy.space()), 0}};
}

template <class Body,
          class Space = typename ::Kokkos::Impl::FunctorPolicyExecutionSpace<
              Body, void>::execution_space,
          class = IfCuda<Space>>
auto parallel_for(const std::string &label, size_t count, const Body &body) {
  return libraries::parallel_for(label, ::Kokkos::RangePolicy<Space>(0, count),
                                 body);
}

template <class Work, class Body>
auto parallel_for(const Work &work, const Body &body)
    -> decltype(libraries::parallel_for("", work, body)) {
  return libraries::parallel_for("", work, body);
}

} // namespace libraries
} // namespace ksplit2

#endif

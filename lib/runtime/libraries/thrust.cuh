// Thrust's for_each, for_each_n and transform.

// A build for another device finds these names too.
KSPLIT2_DESCRIBES(for_each)
KSPLIT2_DESCRIBES(for_each_n)
KSPLIT2_DESCRIBES(transform)

#if defined(__CUDACC__) && defined(THRUST_VERSION) &&                          \
    !defined(KSPLIT2_LIBRARY_THRUST)
#if THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA
#define KSPLIT2_LIBRARY_THRUST

#include "../loop.cuh"
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/transform.h>
#include <thrust/type_traits/is_contiguous_iterator.h>

namespace ksplit2 {
namespace libraries {
namespace described {
using ::thrust::for_each;
using ::thrust::for_each_n;
using ::thrust::transform;
} // namespace described

/// The elements of an iterator, as Thrust hands them to a callable.
template <class Iterator> struct ThrustElements {
  Iterator start;

  using Plain = decltype(*std::declval<const Iterator &>());
  using Raw = decltype(::thrust::raw_reference_cast(std::declval<Plain>()));
  /// The cast of a temporary gives a reference to it.
  using Element = std::conditional_t<
      std::is_same<std::decay_t<Raw>, std::remove_cv_t<Plain>>::value, Plain,
      Raw>;

  __device__ Element operator[](unsigned item) const {
    return ::thrust::raw_reference_cast(*(start + item));
  }
};

template <class Iterator>
ThrustElements<Iterator> thrustElements(Iterator start, std::false_type) {
  return {start};
}
template <class Iterator> auto thrustElements(Iterator start, std::true_type) {
  return &::thrust::raw_reference_cast(*start);
}
template <class T> T *thrustElements(T *start, std::true_type) { return start; }
template <class Iterator> auto thrustElements(Iterator start) {
  return thrustElements(
      start, std::integral_constant<
                 bool, ::thrust::is_contiguous_iterator<Iterator>::value>());
}
template <class Iterator>
using ElementsOf = decltype(thrustElements(std::declval<Iterator>()));

template <class Derived>
using ThrustPolicy = ::thrust::cuda_cub::execution_policy<Derived>;

template <class Derived, class Iterator> struct ThrustCall {
  ThrustPolicy<Derived> &policy;
  Iterator last;

  void begin() {}
  Iterator end() {
    ::thrust::cuda_cub::throw_on_error(cudaPeekAtLastError(), "launch failed");
    ::thrust::cuda_cub::throw_on_error(
        ::thrust::cuda_cub::synchronize_optional(policy),
        "failed to synchronize");
    return last;
  }
};

template <class Derived, class Range, class Body, class Iterator>
Loop<Way<256, true>, Range, Body, ThrustCall<Derived, Iterator>>
thrustLoop(const ThrustPolicy<Derived> &given, Range range, const Body &body,
           Iterator start) {
  auto &policy = const_cast<ThrustPolicy<Derived> &>(given);
  return {range,
          body,
          ::thrust::cuda_cub::stream(policy),
          must_perform_optional_synchronization(static_cast<Derived &>(policy)),
          true,
          {policy, start + range.count}};
}

template <class Derived, class First, class Number, class Body>
auto for_each_n(const ThrustPolicy<Derived> &policy, First first, Number count,
                const Body &body) {
  return thrustLoop(
      policy, Items<ElementsOf<First>>{itemCount(count), thrustElements(first)},
      body, first);
}

template <class Derived, class First, class Body>
auto for_each(const ThrustPolicy<Derived> &policy, First first, First last,
              const Body &body) {
  return libraries::for_each_n(policy, first, last - first, body);
}

template <class Derived, class First, class Results, class Body>
auto transform(const ThrustPolicy<Derived> &policy, First first, First last,
               Results results, const Body &body) {
  return thrustLoop(policy,
                    Mapped<ElementsOf<First>, ElementsOf<Results>>{
                        itemCount(last - first), thrustElements(first),
                        thrustElements(results)},
                    body, results);
}

template <class Derived, class First, class Second, class Results, class Body>
auto transform(const ThrustPolicy<Derived> &policy, First first, First last,
               Second second, Results results, const Body &body) {
  return thrustLoop(
      policy,
      Zipped<ElementsOf<First>, ElementsOf<Second>, ElementsOf<Results>>{
          itemCount(last - first), thrustElements(first),
          thrustElements(second), thrustElements(results)},
      body, results);
}

// With no policy, the iterators choose the device.

template <class Iterator>
using OnDevice = std::enable_if_t<
    std::is_convertible<typename ::thrust::iterator_system<Iterator>::type,
                        ::thrust::device_system_tag>::value,
    Iterator>;

template <class Iterator>
using IfIterator = decltype(*std::declval<Iterator &>(), void());

template <class First, class Number, class Body, class = IfIterator<First>,
          class = OnDevice<First>>
auto for_each_n(First first, Number count, const Body &body) {
  return libraries::for_each_n(::thrust::device, first, count, body);
}

template <class First, class Body, class = IfIterator<First>,
          class = OnDevice<First>>
auto for_each(First first, First last, const Body &body) {
  return libraries::for_each(::thrust::device, first, last, body);
}

template <class First, class Results, class Body, class = IfIterator<First>,
          class = OnDevice<First>, class = OnDevice<Results>>
auto transform(First first, First last, Results results, const Body &body) {
  return libraries::transform(::thrust::device, first, last, results, body);
}

template <class First, class Second, class Results, class Body,
          class = IfIterator<First>, class = OnDevice<First>,
          class = OnDevice<Second>, class = OnDevice<Results>>
auto transform(First first, First last, Second second, Results results,
               const Body &body) {
  return libraries::transform(::thrust::device, first, last, second, results,
                              body);
}

} // namespace libraries
} // namespace ksplit2

#endif
#endif

// Leads the launch of a lambda or a functor to its wrapper. That stands at the
// end of the source file, and is found by the types of the launch.
#ifndef KSPLIT2_RUNTIME_CALLABLES_CUH
#define KSPLIT2_RUNTIME_CALLABLES_CUH

#include "closures.cuh"
#include "loop.cuh"
#include "run.cuh"

/// Stands for the function `qualifier name` of a library.
#define KSPLIT2_CALL(qualifier, ...)                                           \
  ::ksplit2::detail::routed(                                                   \
      [&](auto &...ksplitEach) -> decltype(::ksplit2::libraries::__VA_ARGS__(  \
                                   ksplitEach...)) {                           \
        return ::ksplit2::libraries::__VA_ARGS__(ksplitEach...);               \
      },                                                                       \
      [&](auto &&...ksplitEach) -> decltype(auto) {                            \
        return qualifier __VA_ARGS__(                                          \
            static_cast<decltype(ksplitEach) &&>(ksplitEach)...);              \
      })

/// An object whose type leads to a kernel.
#define KSPLIT2_KERNEL(...)                                                    \
  [] {                                                                         \
    struct KsplitKernel {                                                      \
      static auto ksplitAddress() { return __VA_ARGS__; }                      \
    };                                                                         \
    return KsplitKernel();                                                     \
  }()

namespace ksplit2 {

class Enrolment;

namespace detail {

/// Static, because each file has stages of its own.
static inline const Enrolment *&lastEnrolment() {
  static const Enrolment *last = nullptr;
  return last;
}

template <class... Parameters, size_t... Index>
void callWith(void (*wrapper)(const Launch &, Parameters...),
              const Launch &launch, const Operands &operands,
              std::index_sequence<Index...>) {
  (void)operands;
  wrapper(launch, *static_cast<const Plain<Parameters> *>(
                      operands.addresses[Index])...);
}

} // namespace detail

/// Says, before `main`, that `wrapper` serves the launches of `AnySite`.
class Enrolment {
public:
  template <class AnySite, class... Parameters>
  Enrolment(AnySite, void (*wrapper)(const Launch &, Parameters...),
            const Enrolment *&last = detail::lastEnrolment())
      : site(detail::Identity<AnySite>::get()),
        wrapper(reinterpret_cast<void (*)()>(wrapper)),
        earlier(std::exchange(last, this)) {
    (void)std::initializer_list<uint64_t>{
        (types = detail::withType<Parameters>(types))...};
    call = [](void (*held)(), const Launch &launch,
              const detail::Operands &operands) {
      detail::callWith(
          reinterpret_cast<void (*)(const Launch &, Parameters...)>(held),
          launch, operands, std::index_sequence_for<Parameters...>());
    };
  }

  /// Null if this file has no stages for it.
  template <class AnySite> static const Enrolment *of() {
    const uint64_t sought = detail::Identity<AnySite>::get();
    const Enrolment *each = detail::lastEnrolment();
    while (each && each->site != sought)
      each = each->earlier;
    return each;
  }

  /// What its plan has in place of a kernel.
  const void *key() const { return reinterpret_cast<const void *>(wrapper); }

  /// False if the caller must launch the original.
  template <class... Arguments>
  bool run(Launch launch, Original &original,
           const Arguments &...arguments) const {
    detail::Operands operands;
    (void)std::initializer_list<int>{
        (detail::addOperand<Arguments>(
             (const void *)__builtin_addressof(arguments), operands),
         0)...};
    if (operands.identity != types)
      return false;
    launch.original = &original;
    call(wrapper, launch, operands);
    return !original.isWanted;
  }

private:
  uint64_t site;
  uint64_t types = 0;
  void (*wrapper)();
  void (*call)(void (*wrapper)(), const Launch &, const detail::Operands &);
  const Enrolment *earlier;
};

namespace detail {

/// An Original whose functions are those of two closures.
template <class Repeat, class Begin> struct OriginalOf : Original {
  OriginalOf(Repeat &repeating, Begin &beginning)
      : repeating(repeating), beginning(beginning) {
    repeat = [](Original &self, const Launch &shape) {
      static_cast<OriginalOf &>(self).repeating(shape);
    };
    begin = [](Original &self) { static_cast<OriginalOf &>(self).beginning(); };
  }
  Repeat &repeating;
  Begin &beginning;
};

/// Its member has a query of the kernel load the stages too.
template <class AnySite, class AnyKernel> struct Aliased {
  static const Companions companions;

  static const void *key() {
    const Enrolment *found = Enrolment::of<AnySite>();
    return found ? found->key() : nullptr;
  }
};
template <class AnySite, class AnyKernel>
const Companions
    Aliased<AnySite, AnyKernel>::companions(AnyKernel::ksplitAddress(), key);

template <class Describe, class Call> struct Routed {
  Describe describe;
  Call call;

  template <class... Arguments>
  decltype(auto) operator()(Arguments &&...arguments) const {
    return route(0, std::forward<Arguments>(arguments)...);
  }

private:
  template <class AnyWay, class Range, class Body, class Around>
  static const Enrolment *enrolmentOf(Loop<AnyWay, Range, Body, Around> *) {
    return Enrolment::of<Site<0, AnyWay, Range, Body>>();
  }

  template <class AnyWay, class Range, class Body, class Around, class Repeat>
  static bool run(const Enrolment &stages,
                  Loop<AnyWay, Range, Body, Around> &loop, Repeat repeat) {
    if (!loop.applies || loop.range.count == 0)
      return false;
    bool hasBegun = false;
    auto begin = [&] {
      if (!std::exchange(hasBegun, true))
        loop.around.begin();
    };
    OriginalOf<Repeat, decltype(begin)> original(repeat, begin);
    original.waits = loop.waits;
    constexpr unsigned kBlock = AnyWay::kBlockThreads;
    // The library's kernel gets a copy too.
    const Body body(loop.body);
    if (stages.run(
            launch((loop.range.count - 1) / kBlock + 1, kBlock, 0, loop.stream),
            original, loop.range, body))
      return true;
    if (hasBegun)
      loop.around.end();
    return false;
  }

  template <class... Arguments,
            class AnyLoop = decltype(std::declval<const Describe &>()(
                std::declval<Arguments &>()...))>
  auto route(int, Arguments &&...arguments) const
      -> decltype(call(std::forward<Arguments>(arguments)...)) {
    if (const Enrolment *stages = enrolmentOf((AnyLoop *)nullptr)) {
      AnyLoop loop = describe(arguments...);
      if (run(*stages, loop, [&](const Launch &) { call(arguments...); }))
        return loop.around.end();
    }
    return call(std::forward<Arguments>(arguments)...);
  }

  template <class... Arguments>
  decltype(auto) route(long, Arguments &&...arguments) const {
    return call(std::forward<Arguments>(arguments)...);
  }
};

template <class Describe, class Call>
Routed<Describe, Call> routed(Describe describe, Call call) {
  return {describe, call};
}

} // namespace detail

/// Launches an instance of the user's kernel template, or its stages.
template <class AnySite, class AnyKernel, class... Arguments>
void launchCallable(AnyKernel, const Launch &launch, Arguments &...arguments) {
  (void)&detail::Aliased<AnySite, AnyKernel>::companions;
  auto repeat = [&](const Launch &shape) {
    launchOriginal(AnyKernel::ksplitAddress(), shape, arguments...);
  };
  auto begin = [] {};
  detail::OriginalOf<decltype(repeat), decltype(begin)> original(repeat, begin);
  original.kernel = Kernel(AnyKernel::ksplitAddress()).address;
  const Enrolment *stages = Enrolment::of<AnySite>();
  if (!stages || !stages->run(launch, original, arguments...))
    repeat(launch);
}

} // namespace ksplit2

#endif

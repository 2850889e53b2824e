// What a wrapper enqueues for one launch. It is recorded first, so that it can
// reach the stream as a whole.
#ifndef KSPLIT2_RUNTIME_SEQUENCE_CUH
#define KSPLIT2_RUNTIME_SEQUENCE_CUH

#include "launch.cuh"

// A stand-in for CUDA has no table of kernels, and must see their types.
#ifndef KSPLIT_KERNEL_ADDRESS
#define KSPLIT_KERNEL_ADDRESS(kernel) reinterpret_cast<const void *>(kernel)
#endif

namespace ksplit2 {
namespace detail {

/// A kernel's launch or, with no kernel, a fill of memory.
struct Step {
  const void *kernel = nullptr;
  dim3 grid;
  dim3 block;
  /// Of dynamic shared memory, or to be filled.
  size_t bytes = 0;
  void *filled = nullptr;
  int value = 0;
  /// Into Sequence's offsets.
  size_t firstArgument = 0;
  size_t endArgument = 0;
};

struct Argument {
  const void *address;
  size_t bytes;
};

class Sequence {
public:
  /// A graph takes about 3 microseconds a step to build.
  static constexpr size_t kMostSteps = 16384;

  Sequence() { offsets.add(0); }

  void add(Step step, const Argument *arguments, size_t count) {
    step.firstArgument = offsets.size() - 1;
    step.endArgument = step.firstArgument + count;
    for (const Argument *each = arguments; each != arguments + count; ++each) {
      values.append(static_cast<const unsigned char *>(each->address),
                    each->bytes);
      offsets.add(values.size());
    }
    steps.add(step);
  }

  size_t size() const { return steps.size(); }
  const Step &operator[](size_t index) const { return steps[index]; }

  /// As cudaLaunchKernel takes them. Valid until the next call.
  void **argumentsOf(const Step &step) {
    addresses.shrink(0);
    for (size_t at = step.firstArgument; at < step.endArgument; ++at)
      addresses.add(values.begin() + offsets[at]);
    return addresses.begin();
  }

  bool hasSameKernels(const Sequence &other) const {
    bool same = size() == other.size();
    for (size_t index = 0; same && index < size(); ++index)
      same = steps[index].kernel == other[index].kernel;
    return same;
  }

  /// `other` has the same kernels.
  bool hasSameStep(const Sequence &other, size_t index) const {
    auto equal = [](dim3 a, dim3 b) {
      return a.x == b.x && a.y == b.y && a.z == b.z;
    };
    const Step &a = steps[index];
    const Step &b = other[index];
    size_t start = offsets[a.firstArgument];
    size_t bytes = offsets[a.endArgument] - start;
    return equal(a.grid, b.grid) && equal(a.block, b.block) &&
           a.bytes == b.bytes && a.filled == b.filled && a.value == b.value &&
           (bytes == 0 ||
            memcmp(&values[start], &other.values[start], bytes) == 0);
  }

private:
  Vector<Step> steps;
  Vector<unsigned char> values;
  Vector<size_t> offsets;
  Vector<void *> addresses;
};

/// A failure stays pending, as that of a launch does.
inline void submit(const Step &step, void **arguments, cudaStream_t stream) {
  (void)(step.kernel
             ? cudaLaunchKernel(step.kernel, step.grid, step.block, arguments,
                                step.bytes, stream)
             : cudaMemsetAsync(step.filled, step.value, step.bytes, stream));
}

/// While it lives, this thread's steps go here and not to the stream.
class Recording {
public:
  Recording() : outer(current()) { current() = this; }
  ~Recording() { current() = outer; }
  Recording(const Recording &) = delete;
  Recording &operator=(const Recording &) = delete;

  static Recording *&current() {
    static thread_local Recording *recording = nullptr;
    return recording;
  }

  /// The steps will not be used, so there is no need to go on.
  static bool hasOverflowed() {
    return current() && current()->sequence.size() > Sequence::kMostSteps;
  }

  Sequence sequence;

private:
  // An argument's copy constructor may launch a kernel.
  Recording *outer;
};

inline void enqueueFill(void *memory, int value, size_t bytes,
                        cudaStream_t stream) {
  Step step;
  step.filled = memory;
  step.value = value;
  step.bytes = bytes;
  if (Recording *recording = Recording::current())
    recording->sequence.add(step, nullptr, 0);
  else
    submit(step, nullptr, stream);
}

template <class... Parameters>
Step stepOf(void (*kernel)(Parameters...), const Launch &launch) {
  Step step;
  step.kernel = KSPLIT_KERNEL_ADDRESS(kernel);
  step.grid = launch.grid;
  step.block = launch.block;
  step.bytes = launch.sharedBytes;
  return step;
}

/// `arguments` have the types of the kernel's parameters.
template <class... Parameters, class... Arguments>
void enqueue(void (*kernel)(Parameters...), const Launch &launch,
             const Arguments &...arguments) {
  const Step step = stepOf(kernel, launch);
  // The last element stands in where there are no parameters. Only this form of
  // cast drops a __restrict__.
  void *addresses[] = {(void *)__builtin_addressof(arguments)..., nullptr};
  const Argument sized[] = {
      {(void *)__builtin_addressof(arguments), sizeof(Parameters)}..., {}};
  if (Recording *recording = Recording::current())
    recording->sequence.add(step, sized, sizeof...(Parameters));
  else
    submit(step, addresses, launch.stream);
}

} // namespace detail
} // namespace ksplit2

#endif

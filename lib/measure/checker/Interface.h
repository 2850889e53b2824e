// What the checking build and the checker library say to each other. The two
// may come from different host compilers, so only plain types cross.
#ifndef KSPLIT_MEASURE_CHECKER_INTERFACE_H
#define KSPLIT_MEASURE_CHECKER_INTERFACE_H

#include <cstddef>
#include <cstdint>

// NOLINTNEXTLINE(modernize-concat-nested-namespaces): users build this as
// C++14.
namespace ksplit {
namespace checker {

/// A pointer argument or a __device__ variable.
struct Pointer {
  const char *Name;
  uint64_t Address;
  /// The size of a variable. Zero for an argument.
  uint64_t Bytes;
  /// Zero if unknown.
  unsigned ElementBytes;
  bool Floating;
  bool Atomic;
};

enum class Version { Original, PoisonedSplit, Split };

struct Launched {
  /// Zero if there was no scratch memory, and nothing ran.
  uint64_t Batches;
  /// The launch's error, or null.
  const char *Error;
};

struct Request {
  const char *Kernel;
  /// Names the build that compiled the wrapper.
  const char *Token;
  /// Tells the instances of a template apart.
  const void *Plan;
  /// Why the wrapper would run the original at any size, or null.
  const char *Obstacle;
  /// Why this launch cannot be checked, or null.
  const char *Refusal;
  bool BelowThreshold;
  uint64_t Threads;
  /// Grid, block and dynamic shared memory.
  uint64_t Configuration[7];
  void *Stream;
  const Pointer *Pointers;
  size_t PointerCount;
  Launched (*Run)(void *Closure, Version Which);
  void *Closure;
};

/// The library exports one of these, as `KsplitChecker`.
struct Library {
  /// Must come before the program's first allocation.
  void (*Start)(const char *ResultsFolder, bool Timed);
  /// Counts a launch, and says whether to check it.
  bool (*Sample)(const Request &Launch);
  /// Leaves memory as it was, and says whether the launch proved anything. Does
  /// not return if the split ruins the context.
  bool (*Check)(const Request &Launch);
};

} // namespace checker
} // namespace ksplit

#endif

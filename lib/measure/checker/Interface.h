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
  /// As in model::Element.
  unsigned ElementBytes;
  const char *Reals;
  bool Atomic;
};

/// One of the splits that a launch could run.
struct Candidate {
  const char *Name;
  /// Why the wrapper would run the original at any size, or null.
  const char *Obstacle;
  bool BelowThreshold;
  unsigned Stages;
};

struct Run {
  /// Null for the original.
  const Candidate *Split;
  bool PoisonsScratch;
  /// How often the grid is halved first.
  unsigned Halvings;
};

struct Launched {
  /// Zero if there was no scratch memory, and nothing ran.
  uint64_t Batches;
  uint64_t Threads;
  /// The launch's error, or null.
  const char *Error;
};

struct Request {
  const char *Kernel;
  /// Names the build that compiled the wrapper.
  const char *Token;
  /// Tells the instances of a template apart.
  const void *Plan;
  /// Why this launch cannot be checked, or null.
  const char *Refusal;
  bool MayShrink;
  uint64_t Threads;
  /// Grid, block and dynamic shared memory.
  uint64_t Configuration[7];
  void *Stream;
  const Pointer *Pointers;
  size_t PointerCount;
  const Candidate *Candidates;
  size_t CandidateCount;
  Launched (*Launch)(void *Closure, Run What);
  void *Closure;
};

struct Settings {
  const char *ResultsFolder;
  /// If this file holds a number, the program ends after that many checks.
  const char *EnoughFile;
  bool Timed;
  /// Also times each stage, and smaller grids.
  bool Tunes;
};

/// The library exports one of these, as `KsplitChecker`.
struct Library {
  /// Must come before the program's first allocation.
  void (*Start)(const Settings &Given);
  /// Counts a launch, and says whether to check it.
  bool (*Sample)(const Request &Launch);
  /// Leaves memory as it was. Does not return if a split ruins the context.
  void (*Check)(const Request &Launch);
  /// This stage has just been launched.
  void (*Lap)(unsigned Stage);
};

} // namespace checker
} // namespace ksplit

#endif

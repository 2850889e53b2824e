// What the checking build and the checker library say to each other. The two
// may come from different host compilers, so only plain types cross.
#ifndef KSPLIT_MEASURE_CHECKER_INTERFACE_H
#define KSPLIT_MEASURE_CHECKER_INTERFACE_H

// As check.cuh, this includes no header without a suffix.
#include <stddef.h> // NOLINT(modernize-deprecated-headers)
#include <stdint.h> // NOLINT(modernize-deprecated-headers)

// NOLINTNEXTLINE(modernize-concat-nested-namespaces): users build this as
// C++14.
namespace ksplit {
namespace checker {

/// A pointer argument or a __device__ variable.
struct Pointer {
  const char *Name;
  uint64_t Address;
  bool IsVariable;
  /// The size of a variable, once it is located. Zero for an argument.
  uint64_t Bytes;
  /// As in model::Element.
  unsigned ElementBytes;
  const char *Reals;
  bool Atomic;
};

/// An argument's own bytes.
struct Value {
  const void *Start;
  size_t Bytes;
};

struct Integer {
  const char *Name;
  int64_t Value;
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
  /// Zero if nothing ran, and then the reason.
  uint64_t Batches;
  const char *Obstacle;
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
  /// It may write memory that none of the pointers leads to directly.
  bool WritesAnywhere;
  const Value *Values;
  size_t ValueCount;
  const Candidate *Candidates;
  size_t CandidateCount;
  /// Gives the variables among the pointers their addresses on the device, and
  /// sets a CUfunction of the wrapper's module. It may wait for the GPU.
  /// Returns why it cannot, or null.
  const char *(*Locate)(void *Closure, void **Function);
  Launched (*Launch)(void *Closure, Run What);
  void *Closure;
};

struct Settings {
  const char *ResultsFolder;
  /// If this file holds a number, the program ends after that many checks.
  const char *EnoughFile;
  bool Timed;
  /// Also times each stage.
  bool Tunes;
  /// Also times smaller grids.
  bool Shrinks;
  /// Launches are only noted.
  bool Profiles;
  /// The longest wait for the GPU.
  unsigned PatienceSeconds;
};

/// The library exports one of these, as `KsplitChecker`.
struct Library {
  /// Must come before the program's first allocation.
  void (*Start)(const Settings &Setup);
  /// Around a wrapper's work. A check holds up other threads at their next CUDA
  /// call, so none of them may then be inside the runtime with one of its
  /// locks.
  void (*Lock)();
  void (*Unlock)();
  /// The stages of this split are about to be loaded, which may wait for the
  /// GPU. Ends the program unless Sample follows in time.
  void (*Loading)(const char *Name);
  /// Counts a launch, and says whether to check it.
  bool (*Sample)(const Request &Launch);
  /// Leaves memory as it was. Does not return if a split ruins the context.
  void (*Check)(const Request &Launch);
  /// This stage has just been launched.
  void (*Lap)(unsigned Stage);
  /// As setTakingScratch.
  void (*TakingScratch)(bool IsOn);
  /// As noteLaunch.
  void (*Note)(const char *Kernel, uint64_t Threads, const Integer *Arguments,
               size_t Count);
};

} // namespace checker
} // namespace ksplit

#endif

// The program's memory, by address.
#ifndef KSPLIT_MEASURE_CHECKER_ALLOCATIONS_H
#define KSPLIT_MEASURE_CHECKER_ALLOCATIONS_H

#include <cstdint>
#include <map>
#include <set>
#include <string>

/// What cuda.h's CUcontext points to.
struct CUctx_st; // NOLINT(readability-identifier-naming)

namespace ksplit::checker {

struct Allocation {
  uint64_t Bytes = 0;
  bool OnHost = false;
  /// Null for memory that outlives its context.
  CUctx_st *Owner = nullptr;
  /// The host or another process can write it with no CUDA call here.
  bool IsShared = false;
  /// It comes back at each launch of its graph, so a free does not end it.
  bool OfGraph = false;
  /// Of a variable.
  std::string Name = {};
};

/// No two overlap.
using Allocations = std::map<uint64_t, Allocation>;

/// The first that ends after \p Address.
inline Allocations::const_iterator firstAfter(const Allocations &Memory,
                                              uint64_t Address) {
  auto After = Memory.upper_bound(Address);
  if (After == Memory.begin())
    return After;
  auto Before = std::prev(After);
  return Address - Before->first < Before->second.Bytes ? Before : After;
}

/// True if any of these bytes is in an allocation.
inline bool holds(const Allocations &Memory, uint64_t Start,
                  uint64_t Bytes = 1) {
  auto First = firstAfter(Memory, Start);
  return First != Memory.end() && First->first < Start + Bytes;
}

/// The starts of the allocations that a pointer leads to: the one that it is in
/// or at the end of, and all that join on, as an array may be pinned in parts.
inline std::set<uint64_t> reachedFrom(const Allocations &Memory,
                                      uint64_t Address) {
  std::set<uint64_t> Starts;
  for (uint64_t At = Address; holds(Memory, At);) {
    const auto &[Start, What] = *firstAfter(Memory, At);
    Starts.insert(Start);
    At = Start + What.Bytes;
  }
  for (uint64_t At = Address; holds(Memory, At - 1);) {
    At = firstAfter(Memory, At - 1)->first;
    Starts.insert(At);
  }
  return Starts;
}

/// Removes the allocations that hold any of these bytes.
inline void removeRange(Allocations &Memory, uint64_t Start, uint64_t Bytes) {
  if (holds(Memory, Start, Bytes))
    Memory.erase(firstAfter(Memory, Start), Memory.lower_bound(Start + Bytes));
}

} // namespace ksplit::checker

#endif

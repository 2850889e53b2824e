// Asks whether one access misses many, without a pass over all of them.
#ifndef KSPLIT_ANALYSIS_MEMORY_ACCESSINDEX_H
#define KSPLIT_ANALYSIS_MEMORY_ACCESSINDEX_H

#include "analysis/memory/Overlap.h"

namespace ksplit::analysis {

class AccessIndex {
public:
  enum class Holds { Stores, All };

  AccessIndex(const Overlap &Aliases, Holds Contents)
      : Aliases(Aliases), Contents(Contents) {}

  /// \p Position must not be less than an earlier one.
  void add(const Effects &Code, size_t Position = 0);
  /// As Overlap::separate, against all from position \p From on. \p Checks is
  /// null or the same in each call.
  bool misses(const Access &Query, size_t From, bool AcrossThreads,
              LaunchChecks *Checks);

private:
  using Objects = llvm::SmallVector<ObjectId, 1>;
  using Entry = std::pair<size_t, const Access *>;
  struct Group {
    std::vector<Entry> Entries;
    /// How many of the last are in the checks, by what was asked about.
    std::map<std::pair<Objects, bool>, size_t> Checked;
  };

  const Overlap &Aliases;
  Holds Contents;
  std::map<Objects, Group> Groups;
};

} // namespace ksplit::analysis

#endif

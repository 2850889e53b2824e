// What running a piece of a kernel reads, writes and costs.
#ifndef KSPLIT_ANALYSIS_FLOW_EFFECTS_H
#define KSPLIT_ANALYSIS_FLOW_EFFECTS_H

#include "analysis/memory/Symbols.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SparseBitVector.h"

namespace ksplit::analysis {

using PlaceSet = llvm::SparseBitVector<>;

/// One load or store of memory that is not the thread's own.
struct Access {
  bool Reads = false;
  bool Writes = false;
  bool IsShared = false;
  /// Its address comes from a loaded value.
  bool IsIndirect = false;
  const model::Expression *Source = nullptr;
  llvm::SmallVector<ObjectId, 1> Objects;
  std::optional<Polynomial> Address;
  /// The same for all accesses with the same known address; else unique.
  unsigned Identity = 0;
  /// The places that its address is worked out from.
  PlaceSet AddressReads;
};

/// Per thread, with loops counted out or guessed.
struct Work {
  double Instructions = 0;
  double Doubles = 0;
  /// Clocks spent waiting in library routines.
  double Stall = 0;
  /// Loads that cannot start before an earlier one has returned.
  double DependentLoads = 0;
  /// It holds a loop whose length the source does not show.
  bool IsGuessed = false;
  bool HasLoop = false;

  void add(const Work &More, double Times = 1) {
    Instructions += More.Instructions * Times;
    Doubles += More.Doubles * Times;
    Stall += More.Stall * Times;
    DependentLoads += More.DependentLoads * Times;
    IsGuessed |= More.IsGuessed && Times != 0;
    HasLoop |= More.HasLoop && Times != 0;
  }
};

struct Effects {
  /// Read before being overwritten; possibly written; certainly overwritten.
  PlaceSet Reads;
  PlaceSet Writes;
  PlaceSet Kills;
  /// In order, each with how often it runs.
  std::vector<std::pair<const Access *, double>> Accesses;
  model::Traits Does = 0;
  /// The traits of the callees, whose text a stage does not hold.
  model::Traits HiddenDoes = 0;
  /// The calls that are not expanded, and not within one another.
  std::vector<model::CallId> Calls;
  /// Places that are left holding a constant, with its text if it has one.
  std::map<model::PlaceId, std::string> Constants;
  /// What the arguments of approximate intrinsics are worked out from.
  PlaceSet ApproximateReads;
  Work Cost;
  /// Registers that the callees' own variables need at their fullest.
  unsigned InnerRegisters = 0;

  bool writesMemory() const {
    return llvm::any_of(Accesses,
                        [](const auto &Entry) { return Entry.first->Writes; });
  }
  bool usesSharedMemory() const {
    return llvm::any_of(
        Accesses, [](const auto &Entry) { return Entry.first->IsShared; });
  }
  /// True if running it twice, or not at all, could be noticed.
  bool isObservable() const {
    return (Does & model::Observable) != 0 || writesMemory();
  }
};

} // namespace ksplit::analysis

#endif

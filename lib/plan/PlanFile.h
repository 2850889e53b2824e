// ksplit.plan.yaml: what `tune` chose, for `split` to follow with no GPU.
#ifndef KSPLIT_PLAN_PLANFILE_H
#define KSPLIT_PLAN_PLANFILE_H

#include "support/Diagnostic.h"
#include "llvm/ADT/ArrayRef.h"
#include <map>
#include <vector>

namespace ksplit::plan {

enum class StoredSchedule { Original, Chain, Queue, Dispatch, DeviceDispatch };

/// Statements go by the names of StatementNames.h.
struct StoredCut {
  std::string Before;
  std::string After;
  std::vector<std::string> Outputs;

  bool operator==(const StoredCut &) const = default;
};

/// Zero for the default.
struct StoredStage {
  unsigned Registers = 0;
  unsigned Block = 0;
  /// As Stage::SpillThreads.
  unsigned SpillThreads = 0;

  bool operator==(const StoredStage &) const = default;
};

/// How a kernel is split and compiled.
struct Layout {
  StoredSchedule Schedule = StoredSchedule::Original;
  std::vector<StoredCut> Cuts;
  std::vector<std::string> Rolled;
  std::vector<std::string> Outlined;
  unsigned Rounds = 0;
  unsigned BatchBlocks = 0;
  std::vector<StoredStage> Stages;

  bool operator==(const Layout &) const = default;
  bool isUncut() const {
    return Schedule == StoredSchedule::Chain && Cuts.empty();
  }
};

struct Measurement {
  std::string Device;
  uint64_t Threads = 0;
  double OriginalMilliseconds = 0;
  double Milliseconds = 0;
};

/// Where the parts of an entry stand in its file, by paths such as "cuts/1".
/// The empty path is the entry itself.
struct KeyPlaces {
  std::map<std::string, Location> ByPath;

  bool has(const std::string &Path) const { return ByPath.contains(Path); }
  /// The entry's own if it has no such part.
  Location of(const std::string &Path = "") const;
};

struct StoredPlan {
  std::string Kernel;
  /// From the root.
  std::string File;
  std::string Architecture;
  std::string Fingerprint;
  Layout Shape;
  /// For each multiprocessor.
  unsigned LeastThreads = 0;
  std::optional<Measurement> Measured;
  KeyPlaces Places;
  /// The user's, which outlast a new plan for the kernel.
  std::vector<std::string> Comments;

  auto key() const { return std::tie(File, Kernel, Architecture); }
};

struct PlanFile {
  std::string Path;
  std::vector<StoredPlan> Plans;
  /// Those of no entry.
  std::vector<std::string> Comments;

  /// The stored plan with the key of \p Wanted, or null.
  const StoredPlan *find(const StoredPlan &Wanted) const;
  /// Replaces that one, and keeps the plans in order.
  void store(StoredPlan Entry);
};

/// \p Path is for messages.
llvm::Expected<PlanFile> parsePlanFile(const std::string &Path,
                                       llvm::StringRef Text);
std::string printPlanFile(const PlanFile &File);

/// Stores \p Entries in the file as it is now, which may have been edited since
/// this run read it.
llvm::Error updatePlanFile(const std::string &Path,
                           llvm::ArrayRef<StoredPlan> Entries);

} // namespace ksplit::plan

#endif

// ksplit.plan.yaml: what `tune` chose, for `split` to follow with no GPU.
#ifndef KSPLIT_PLAN_PLANFILE_H
#define KSPLIT_PLAN_PLANFILE_H

#include "plan/Plan.h"
#include "llvm/ADT/ArrayRef.h"

namespace ksplit::plan {

constexpr unsigned CurrentVersion = 2;

struct Measurement {
  std::string Device;
  uint64_t Threads = 0;
  double OriginalMilliseconds = 0;
  double Milliseconds = 0;
  /// The checksum of the plan that was measured. Older files have none.
  std::string Of;
};

/// Where the parts of an entry stand in its file, by paths such as
/// "variants/0/cuts". The empty path is the entry itself.
struct KeyPlaces {
  std::map<std::string, Location> ByPath;

  bool has(const std::string &Path) const { return ByPath.contains(Path); }
  /// That of the nearest part around it, if it has no such part.
  Location of(const std::string &Path = "") const;
};

struct StoredPlan {
  std::string Kernel;
  /// From the root.
  std::string File;
  std::string Architecture;
  std::string Fingerprint;
  NamedPlan Plan;
  /// The Plan's variants, if it lists any, only hold their stages' settings.
  bool PlannerPicksArms = false;
  std::optional<Measurement> Measured;
  KeyPlaces Places;
  /// The user's, which outlast a new plan for the kernel.
  std::vector<std::string> Comments;
  /// Those that the migration from an older version dropped, and why.
  std::map<std::string, std::string> IdleKeys;
  /// The version of the file for which the Fingerprint was worked out.
  unsigned FingerprintVersion = CurrentVersion;

  bool keepsOriginal() const {
    return Plan.Variants.empty() && !PlannerPicksArms;
  }
  auto key() const { return std::tie(File, Kernel, Architecture); }
};

struct PlanFile {
  std::string Path;
  std::vector<StoredPlan> Plans;
  /// Those of no entry.
  std::vector<std::string> Comments;

  /// The stored plan with the key of \p Sought, or null.
  const StoredPlan *find(const StoredPlan &Sought) const;
  /// Replaces that one, and keeps the plans in order.
  void store(StoredPlan Entry);
};

std::string checksumOf(const NamedPlan &Plan);

/// \p Path is for messages. A plan that was edited loses its measurement.
llvm::Expected<PlanFile> parsePlanFile(const std::string &Path,
                                       llvm::StringRef Text);
std::string printPlanFile(const PlanFile &File);

/// Stores \p Entries in the file as it is now, which may have been edited since
/// this run read it.
llvm::Error updatePlanFile(const std::string &Path,
                           llvm::ArrayRef<StoredPlan> Entries);

} // namespace ksplit::plan

#endif

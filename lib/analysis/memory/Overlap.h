// Whether two accesses can touch the same bytes, and what the wrapper has to
// check at launch where only the arguments can tell.
#ifndef KSPLIT_ANALYSIS_MEMORY_OVERLAP_H
#define KSPLIT_ANALYSIS_MEMORY_OVERLAP_H

#include "analysis/flow/Facts.h"

namespace ksplit::analysis {

struct LaunchChecks {
  /// A distance in bytes that must not lie strictly between two bounds.
  struct Gap {
    Polynomial Distance;
    int64_t Low;
    int64_t High;
    auto operator<=>(const Gap &) const = default;
  };
  /// The accesses through two pointer arguments, which must not meet.
  struct Regions {
    std::set<const Access *> First;
    std::set<const Access *> Second;
    bool AcrossThreads = false;
  };

  std::set<Polynomial> NonZero;
  std::set<Gap> Gaps;
  std::map<std::pair<model::PlaceId, model::PlaceId>, Regions> Apart;

  bool empty() const {
    return NonZero.empty() && Gaps.empty() && Apart.empty();
  }
};

/// Pairs of parameters, by position, that some launch gives the same argument.
using SameArguments = std::set<std::pair<unsigned, unsigned>>;

class Overlap {
public:
  /// Without \p MayCheck, only what the source shows counts.
  Overlap(const Facts &Analysis, SameArguments Same = {}, bool MayCheck = true)
      : Analysis(Analysis), Same(std::move(Same)), MayCheck(MayCheck) {}

  /// True if the accesses are disjoint, given what is added to \p Checks. They
  /// are one thread's, unless \p AcrossThreads. \p Checks may be null.
  bool separate(const Access &First, const Access &Second, bool AcrossThreads,
                LaunchChecks *Checks) const;

private:
  bool separateByDistance(const Polynomial &Distance, uint64_t FirstSize,
                          uint64_t SecondSize, LaunchChecks *Checks) const;
  bool areDistinct(ObjectId First, ObjectId Second) const;
  bool canCheck(model::PlaceId First, model::PlaceId Second) const;

  const Facts &Analysis;
  SameArguments Same;
  bool MayCheck;
};

} // namespace ksplit::analysis

#endif

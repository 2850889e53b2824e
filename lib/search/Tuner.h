// Chooses, for one kernel, which candidates to measure next. First come the
// planner's splits and the uncut kernel's settings, then settings for each
// stage of the best split, then the best of those together.
#ifndef KSPLIT_SEARCH_TUNER_H
#define KSPLIT_SEARCH_TUNER_H

#include "search/Planner.h"

namespace ksplit::search {

struct Entrant {
  Candidate Tried;
  /// The stage in which alone it differs from the best of the first round.
  std::optional<size_t> ChangedStage;
  /// Empty unless it was checked and timed.
  std::optional<plan::Measurement> Measured;
  /// Of its times and the original's, as a share of the medians.
  double Spread = 0;

  double gain() const {
    return Measured ? Measured->OriginalMilliseconds / Measured->Milliseconds
                    : 0;
  }
  bool isUncut() const {
    return Tried.Wanted.Cuts.empty() && !Tried.Parts.isDispatch();
  }
};

class Tuner {
public:
  static constexpr unsigned Rounds = 3;

  explicit Tuner(const Decision &For) : For(For) {}

  const Decision &decision() const { return For; }
  /// Adds the next round's entrants that compile, for the caller to measure.
  llvm::Expected<std::vector<Entrant *>> enter(unsigned Round, unsigned Jobs);

  /// Null if none was measured.
  const Entrant *best(bool Uncut) const;
  /// Null if nothing wins by more than the spread.
  const Entrant *choice() const;
  /// For each multiprocessor, the fewest threads at which \p Chosen runs.
  unsigned thresholdOf(const Entrant &Chosen) const;

private:
  std::vector<Entrant> settingsFor(const Candidate &Base, size_t Stage) const;
  std::vector<Entrant> propose(unsigned Round);

  const Decision &For;
  std::deque<Entrant> Entrants;
  const Entrant *FirstBest = nullptr;
};

} // namespace ksplit::search

#endif

// Chooses, for one kernel, what to measure next, and in the end what to keep.
// First come the planner's splits and the uncut kernel's settings, then the
// settings of the best splits, then each stage's best together.
#ifndef KSPLIT_SEARCH_PROPOSE_TUNER_H
#define KSPLIT_SEARCH_PROPOSE_TUNER_H

#include "plan/PlanFile.h"
#include "search/propose/Settings.h"
#include <deque>

namespace ksplit::search {

/// Over all the launches that were sampled.
struct Score {
  /// The threads are those of the longest launch, and the times are sums.
  plan::Measurement Total;
  /// Of its times and the original's, as a share of the medians.
  double Spread = 0;
  /// Empty if there is one stage.
  std::vector<double> StageMilliseconds;
  /// For each multiprocessor, the fewest threads from which on it won.
  unsigned LeastThreads = 0;
  /// At any launch with that many.
  double LeastGain = 0;
  unsigned BlockThreads = 0;
  /// Of the longest launch, for each multiprocessor.
  unsigned ThreadsEach = 0;

  double gain() const {
    return Total.OriginalMilliseconds / Total.Milliseconds;
  }
};

struct VariantSpace {
  /// Zero if batches would not keep its frames in the cache.
  unsigned FrameBytes = 0;
  bool HasOpenLoop = false;
};

/// A plan with no settings, and what they could be.
struct Contender {
  plan::NamedPlan Plan;
  std::vector<SettingsSpace> Stages;
  std::vector<VariantSpace> Variants;
  double PredictedGain = 0;
};

struct Entrant {
  plan::NamedPlan Plan;
  const Contender *Base = nullptr;
  unsigned Round = 0;
  /// Empty unless it was checked and timed.
  std::optional<Score> Measured;
  /// Why it is not, if it is not.
  std::string Failure;
  bool IsFaulty = false;

  double gain() const { return Measured ? Measured->gain() : 0; }
};

class Tuner {
public:
  static constexpr unsigned Rounds = 3;

  /// The second round only informs the third, so it needs no strict check.
  static bool isDecisive(unsigned Round) { return Round != 2; }

  explicit Tuner(std::vector<Contender> Contenders)
      : Contenders(std::move(Contenders)) {}

  /// The next round's entrants, for the caller to measure.
  std::vector<Entrant *> enter();
  const std::deque<Entrant> &entrants() const { return Entrants; }

  /// Of the last decisive round that measured any. Null if none did.
  const Entrant *best(bool Uncut) const { return bestOf(Uncut, true); }
  /// Null if nothing wins by more than the spread.
  const Entrant *choice() const;

private:
  const Entrant *bestOf(bool Uncut, bool MustBeDecisive) const;
  void add(const Contender &Base, plan::NamedPlan Plan);
  void addSettings(const Contender &Base, const std::optional<Score> &Plain);
  void addVariations(const Entrant &Split);
  void refine();
  void combine(const Contender &Base);

  std::vector<Contender> Contenders;
  std::deque<Entrant> Entrants;
  std::vector<const Contender *> Refined;
  unsigned Round = 0;
};

} // namespace ksplit::search

#endif

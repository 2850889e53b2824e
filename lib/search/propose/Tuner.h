// Chooses, for one kernel, what to measure next, and in the end what to keep.
// First comes each change alone. Then the best are combined, and get their
// settings. Last comes each stage's best together.
#ifndef KSPLIT_SEARCH_PROPOSE_TUNER_H
#define KSPLIT_SEARCH_PROPOSE_TUNER_H

#include "plan/PlanFile.h"
#include "search/propose/Settings.h"
#include <deque>

namespace ksplit::search {

/// Over all the launches that were sampled.
struct Score {
  /// The threads are those of the longest launch, and the times are means.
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
  bool HasSeveralSizes = false;

  double gain() const {
    return Total.OriginalMilliseconds / Total.Milliseconds;
  }
  /// For a variant that ran on grids of up to \p Most threads for each: the
  /// largest on which these times show that it wins. At worst its time grows
  /// with the grid, and the original's does not.
  unsigned crossoverWithin(unsigned Most) const {
    constexpr double Margin = 1.2;
    if (ThreadsEach > Most || HasSeveralSizes)
      return Most;
    return std::max(ThreadsEach + ThreadsEach / 4 + 1,
                    ThreadsEach * static_cast<unsigned>(gain() / Margin));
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
  std::optional<double> PredictedGain;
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
      : Contenders(Contenders.begin(), Contenders.end()) {}

  /// After the first round: plans that join its winners. The caller compiles
  /// them, and admits those that it can build.
  std::vector<plan::NamedPlan> combinations() const;
  void admit(Contender Combination);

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
  /// Of the first round, the best whose contender passes \p Test.
  const Entrant *
  leaderOf(llvm::function_ref<bool(const plan::NamedPlan &)> Test) const;
  const Entrant *bestConstants() const;
  void refine();
  void combine(const Contender &Base);

  std::deque<Contender> Contenders;
  std::deque<Contender> Combinations;
  std::deque<Entrant> Entrants;
  std::vector<const Contender *> Refined;
  unsigned Round = 0;
};

} // namespace ksplit::search

#endif

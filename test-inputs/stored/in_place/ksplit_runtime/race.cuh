// Decides, from times alone, which version an adaptive wrapper runs. A race is
// four timed launches. Afterwards only the winner is timed, now and then, and
// a change in its time starts another race.
#ifndef KSPLIT_RUNTIME_RACE_CUH
#define KSPLIT_RUNTIME_RACE_CUH

#include <algorithm>
#include <cstdint>

namespace ksplit {
namespace detail {

class Race {
public:
  static constexpr int kLaps = 4;

  struct Turn {
    bool runsSplit;
    /// Where its time goes. Negative if it is not timed.
    int lap;
  };

  bool favoursSplit() const { return splitLeads; }

  Turn next() {
    ++launches;
    if (wanted == 0)
      scheduleLaps();
    if (started == wanted)
      return {splitLeads, -1};
    int lap = started++;
    // Split, original, original, split: the first of each also loads its code.
    return {wanted == kLaps ? lap % 3 == 0 : splitLeads, lap};
  }

  /// The laps whose times `finish` waits for. Zero until all have started.
  int pendingLaps() const { return started == wanted ? started : 0; }

  void finish(const float *milliseconds) {
    if (wanted == kLaps)
      judge(std::min<float>(milliseconds[0], milliseconds[3]),
            std::min<float>(milliseconds[1], milliseconds[2]));
    else if (milliseconds[0] > kDrift * winnerTime ||
             kDrift * milliseconds[0] < winnerTime)
      nextRace = std::min<uint64_t>(nextRace, lastRace + rest);
    started = wanted = 0;
  }

private:
  static constexpr float kDrift = 1.2F;

  void scheduleLaps() {
    // Timing a launch takes a few microseconds.
    constexpr float kMillisecondsPerLook = 0.5F;
    if (launches >= nextRace) {
      wanted = kLaps;
    } else if (float(launches - lastLook) * winnerTime >=
               kMillisecondsPerLook) {
      wanted = 1;
      lastLook = launches;
    }
  }

  void judge(float split, float original) {
    constexpr float kLead = 1.02F;
    constexpr uint64_t kLeastRest = 4;
    constexpr uint64_t kMostRest = 4096;
    bool splitWins = kLead * split < original;
    // Where the time always drifts, races that change nothing grow rare.
    rest = splitWins == splitLeads ? 2 * rest : rest / 2;
    rest = rest < kLeastRest ? kLeastRest : rest > kMostRest ? kMostRest : rest;
    splitLeads = splitWins;
    winnerTime = std::max<float>(splitWins ? split : original, 1e-3F);
    lastRace = lastLook = launches;
    // The loser's two laps then cost under 1% of the time in between.
    float slowdown = (splitWins ? original : split) / winnerTime;
    nextRace = launches + uint64_t(256 * std::max<float>(slowdown, 1));
  }

  bool splitLeads = true;
  int wanted = 0;
  int started = 0;
  float winnerTime = 0;
  uint64_t launches = 0;
  uint64_t lastLook = 0;
  uint64_t lastRace = 0;
  uint64_t nextRace = 0;
  /// The fewest launches between two races.
  uint64_t rest = 0;
};

} // namespace detail
} // namespace ksplit

#endif

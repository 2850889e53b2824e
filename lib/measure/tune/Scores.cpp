#include "measure/tune/Scores.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>

namespace ksplit::measure {

/// Above each smaller launch that lost, and where all the winners still won.
static uint64_t leastThreadsOf(llvm::ArrayRef<Timing> Launches,
                               const Timing &Longest) {
  uint64_t Least = 0;
  for (const Timing &Launch : Launches)
    if (Launch.LeastThreads)
      Least = std::max(Least, Launch.LeastThreads);
    else if (Launch.Threads < Longest.Threads && Launch.speedUp() != 1)
      Least = std::max(Least, 2 * Launch.Threads);
  // The longest launch must pass, also on a larger GPU of its kind.
  uint64_t Most = Longest.Threads * 4 / 5;
  return Least ? std::min(Least, Most) : Most;
}

/// As if each launch ran split, or a setting would look faster for each one
/// that it leaves to the original.
static std::vector<double> stageTimesOf(llvm::ArrayRef<Timing> Launches,
                                        double AllOriginal) {
  std::vector<double> Sums;
  double Covered = 0;
  for (const Timing &Launch : Launches) {
    if (Launch.StageMilliseconds.empty())
      continue;
    Covered += Launch.OriginalMilliseconds;
    Sums.resize(Launch.StageMilliseconds.size());
    for (auto [Sum, Time] : llvm::zip(Sums, Launch.StageMilliseconds))
      Sum += Time;
  }
  for (double &Sum : Sums)
    Sum *= AllOriginal / Covered;
  return Sums;
}

search::Score scoreOf(llvm::ArrayRef<Timing> Launches,
                      const std::string &Device) {
  const Timing &Longest =
      *std::ranges::max_element(Launches, {}, &Timing::OriginalMilliseconds);
  uint64_t Least = leastThreadsOf(Launches, Longest);
  search::Score Total{{Device, Longest.Threads}};
  unsigned Multiprocessors = std::max(Longest.Multiprocessors, 1U);
  Total.LeastThreads = Least / Multiprocessors;
  Total.ThreadsEach = llvm::divideCeil(Longest.Threads, Multiprocessors);
  Total.LeastGain = HUGE_VAL;
  Total.BlockThreads = Longest.BlockThreads;
  for (const Timing &Launch : Launches) {
    Total.Total.OriginalMilliseconds += Launch.OriginalMilliseconds;
    Total.Spread += Launch.Spread * Launch.OriginalMilliseconds;
    if (Launch.Threads < Least) {
      Total.Total.Milliseconds += Launch.OriginalMilliseconds;
      continue;
    }
    Total.Total.Milliseconds += Launch.SplitMilliseconds;
    Total.LeastGain = std::min(Total.LeastGain, Launch.speedUp());
  }
  Total.StageMilliseconds =
      stageTimesOf(Launches, Total.Total.OriginalMilliseconds);
  Total.Spread /= Total.Total.OriginalMilliseconds;
  return Total;
}

} // namespace ksplit::measure

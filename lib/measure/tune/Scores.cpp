#include "measure/tune/Scores.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>

namespace ksplit::measure {

/// Above each smaller launch that lost, and where all the winners still won.
static uint64_t leastThreadsOf(llvm::ArrayRef<Timing> Launches,
                               const Timing &Longest) {
  uint64_t Least = 0;
  for (const Timing &Each : Launches)
    if (Each.LeastThreads)
      Least = std::max(Least, Each.LeastThreads);
    else if (Each.Threads < Longest.Threads && Each.speedUp() != 1)
      Least = std::max(Least, 2 * Each.Threads);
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
  for (const Timing &Each : Launches) {
    if (Each.StageMilliseconds.empty())
      continue;
    Covered += Each.OriginalMilliseconds;
    Sums.resize(Each.StageMilliseconds.size());
    for (auto [Sum, Time] : llvm::zip(Sums, Each.StageMilliseconds))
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
  search::Score Made{{Device, Longest.Threads}};
  unsigned Multiprocessors = std::max(Longest.Multiprocessors, 1U);
  Made.LeastThreads = Least / Multiprocessors;
  Made.ThreadsEach = llvm::divideCeil(Longest.Threads, Multiprocessors);
  Made.LeastGain = HUGE_VAL;
  Made.BlockThreads = Longest.BlockThreads;
  for (const Timing &Each : Launches) {
    Made.Total.OriginalMilliseconds += Each.OriginalMilliseconds;
    Made.Spread += Each.Spread * Each.OriginalMilliseconds;
    if (Each.Threads < Least) {
      Made.Total.Milliseconds += Each.OriginalMilliseconds;
      continue;
    }
    Made.Total.Milliseconds += Each.SplitMilliseconds;
    Made.LeastGain = std::min(Made.LeastGain, Each.speedUp());
  }
  Made.StageMilliseconds =
      stageTimesOf(Launches, Made.Total.OriginalMilliseconds);
  Made.Spread /= Made.Total.OriginalMilliseconds;
  return Made;
}

} // namespace ksplit::measure

#include "measure/tune/Scores.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>

namespace ksplit::measure {

/// From which size a launch wins. Where a part of its grid does not stand for a
/// smaller problem, that is once it fills the GPU and repays its stages.
static uint64_t winningSizeOf(const Timing &Launch) {
  constexpr uint64_t TwoWaves = 4096;
  constexpr double StageMilliseconds = 0.01;
  if (Launch.WasShrunk)
    return Launch.LeastThreads;
  double Share = StageMilliseconds *
                 static_cast<double>(Launch.StageMilliseconds.size() + 1) /
                 (Launch.OriginalMilliseconds - Launch.SplitMilliseconds);
  return std::max(TwoWaves * Launch.Multiprocessors,
                  static_cast<uint64_t>(std::min(Share, 1.0) *
                                        static_cast<double>(Launch.Threads)));
}

/// Where the launches that save most still won, and above each smaller one that
/// lost. One that is about as large as the longest lost for another reason.
static uint64_t leastThreadsOf(llvm::ArrayRef<Timing> Launches,
                               const Timing &Longest) {
  // The longest launch must pass, also on a larger GPU of its kind.
  uint64_t Most = Longest.Threads * 4 / 5;
  uint64_t Least = 0;
  std::map<uint64_t, double> SavedFrom;
  for (const Timing &Launch : Launches)
    if (Launch.LeastThreads)
      SavedFrom[winningSizeOf(Launch)] +=
          Launch.OriginalMilliseconds - Launch.SplitMilliseconds;
    else if (Launch.Threads < Most && Launch.speedUp() < 1)
      Least = std::max(Least, 2 * Launch.Threads);
  double Wanted = llvm::sum_of(llvm::make_second_range(SavedFrom)) / 2;
  for (auto [Threads, Saved] : SavedFrom) {
    if (Saved > Wanted)
      return std::min(std::max(Least, Threads), Most);
    Wanted -= Saved;
  }
  return Most;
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
    Total.HasSeveralSizes |= Launch.Threads != Longest.Threads;
    Total.Spread += Launch.Spread * Launch.OriginalMilliseconds;
    if (Launch.Threads < Least) {
      Total.Total.Milliseconds += Launch.OriginalMilliseconds;
      continue;
    }
    Total.Total.Milliseconds += Launch.SplitMilliseconds;
    Total.LeastGain = std::min(Total.LeastGain, Launch.speedUp());
  }
  Total.Spread /= Total.Total.OriginalMilliseconds;
  Total.Total.OriginalMilliseconds /= static_cast<double>(Launches.size());
  Total.Total.Milliseconds /= static_cast<double>(Launches.size());
  Total.StageMilliseconds =
      stageTimesOf(Launches, Total.Total.OriginalMilliseconds);
  return Total;
}

} // namespace ksplit::measure

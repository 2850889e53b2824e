#include "search/cost/TeamCost.h"
#include <cmath>

namespace ksplit::search {
using analysis::Work;
using toolchain::WarpSize;

// The constants are fitted to pair_sum and small_network on an H200.

double soloClocksOf(const Work &Cost) {
  // With no other warp to fill the gaps, an instruction waits for the last.
  constexpr double InstructionClocks = 1.75;
  constexpr double StallShare = 0.58;
  constexpr double LoadClocks = 60;
  return InstructionClocks * (Cost.Instructions + Cost.Doubles) +
         StallShare * Cost.Stall + LoadClocks * Cost.DependentLoads;
}

Work originalWorkOf(const program::SharedLoop &Loop) {
  Work All;
  All.add(Loop.Whole, Loop.Runs * Loop.Count.value_or(AssumedIterations));
  return All;
}

Work teamWorkOf(const program::SharedLoop &Loop, unsigned Lanes) {
  // A vote or a branch, and the wait for the first shuffle.
  constexpr Work RoundOverhead{8, 0, 60};
  double Iterations = Loop.Count.value_or(AssumedIterations);
  double Rounds = std::ceil(Iterations / Lanes);
  double Turns = Loop.Count ? *Loop.Count : Rounds * Lanes;
  Work Run;
  Run.add(Loop.Ahead, Rounds);
  Run.add(RoundOverhead, Rounds);
  Run.add(Loop.InOrder, Iterations);
  if (Loop.HandedWords != 0)
    Run.add({1.0 + Loop.HandedWords}, Turns);
  Work All;
  All.add(Run, Loop.Runs);
  return All;
}

TeamForecast::TeamForecast(const Subject &Kernel,
                           llvm::ArrayRef<const program::SharedLoop *> Loops,
                           unsigned Lanes)
    : Kernel(Kernel), Lanes(Lanes), Original(Kernel.Analysis->effects().Cost) {
  Work Rest = Original;
  for (const program::SharedLoop *Loop : Loops) {
    Rest.add(Loop->Whole, -Loop->Runs * Loop->Iterations);
    OfLane.add(teamWorkOf(*Loop, Lanes));
  }
  Rest = {std::max(Rest.Instructions, 0.0), std::max(Rest.Doubles, 0.0),
          std::max(Rest.Stall, 0.0), std::max(Rest.DependentLoads, 0.0)};
  OfLane.add(Rest);
  Original = Rest;
  for (const program::SharedLoop *Loop : Loops)
    Original.add(originalWorkOf(*Loop));
}

double smallGridClocks(const Subject &Kernel, const Work &Cost, double Warps,
                       unsigned Resident) {
  constexpr double IssueClocks = 0.3;
  // The routines of double precision keep those units busier than their counts
  // say.
  constexpr double DoubleFactor = 2.4;
  constexpr double LaunchClocks = 5000;
  double Waiting = soloClocksOf(Cost) * std::max(1.0, Warps / Resident);
  double Busy = Warps * std::max(IssueClocks * Cost.Instructions,
                                 DoubleFactor * Cost.Doubles * WarpSize /
                                     Kernel.Model.target().DoubleLanes);
  return LaunchClocks + std::hypot(Waiting, Busy);
}

double TeamForecast::gainAt(double Threads) const {
  unsigned TeamsEach = WarpSize / Lanes;
  // A lane unrolls less than the original, and so needs fewer registers.
  constexpr unsigned LeastTeamWarps = 16;
  unsigned Resident =
      std::max(1U, Kernel.Model.occupancy(Kernel.Compiled).Warps);
  return smallGridClocks(Kernel, Original, Threads / WarpSize, Resident) /
         smallGridClocks(Kernel, OfLane, Threads / TeamsEach,
                         std::max(Resident, LeastTeamWarps));
}

double TeamForecast::savedClocks() const {
  return soloClocksOf(Original) - soloClocksOf(OfLane);
}

unsigned TeamForecast::mostThreads(double LeastGain) const {
  constexpr unsigned Step = 4;
  constexpr unsigned FullLoad = 2048;
  unsigned Most = 0;
  while (Most < FullLoad && gainAt(Most + Step) >= LeastGain)
    Most += Step;
  return Most;
}

} // namespace ksplit::search

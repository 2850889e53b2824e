#include "search/cost/TeamCost.h"
#include "program/teams/CommonArrays.h"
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

static double lengthOf(const program::SharedLoop &Loop, unsigned Unseen) {
  return Loop.Count        ? *Loop.Count
         : !Loop.IsGuessed ? Loop.Iterations
         : Loop.Trips      ? AssumedIterations
                           : Unseen;
}

Work originalWorkOf(const program::SharedLoop &Loop, unsigned Unseen) {
  Work All;
  All.add(Loop.Whole, Loop.Runs * lengthOf(Loop, Unseen));
  return All;
}

Work teamWorkOf(const program::SharedLoop &Loop, unsigned Lanes,
                unsigned Unseen) {
  // A vote or a branch, and the wait for the first shuffle.
  constexpr Work RoundOverhead{8, 0, 60};
  double Iterations = lengthOf(Loop, Unseen);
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

static Work atLeastNothing(const Work &Rest) {
  return {std::max(Rest.Instructions, 0.0), std::max(Rest.Doubles, 0.0),
          std::max(Rest.Stall, 0.0), std::max(Rest.DependentLoads, 0.0)};
}

static unsigned residentWarpsOf(const Subject &Kernel,
                                const plan::Team &Planned) {
  // A lane unrolls less than the original, and so needs fewer registers.
  constexpr unsigned LeastTeamWarps = 16;
  // The driver's own, for each block.
  constexpr uint64_t ReservedBytes = 1024;
  unsigned ByRegisters =
      std::max(LeastTeamWarps, Kernel.Model.occupancy(Kernel.Compiled).Warps);
  uint64_t Bytes =
      uint64_t{Planned.ListBytes} * WarpSize +
      program::commonBytesOf(Kernel.kernel(),
                             program::commonArraysOf(Kernel.kernel(), Planned),
                             Planned.Lanes, WarpSize);
  if (Bytes == 0)
    return ByRegisters;
  Bytes += Kernel.Compiled.SharedBytes + ReservedBytes;
  return std::clamp<unsigned>(
      Kernel.Model.target().SharedKiB * uint64_t{1024} / Bytes, 1, ByRegisters);
}

TeamForecast::TeamForecast(const Subject &Kernel,
                           llvm::ArrayRef<const program::SharedLoop *> Loops,
                           const plan::Team &Planned, unsigned Unseen)
    : Kernel(Kernel), Lanes(Planned.Lanes),
      ResidentWarps(residentWarpsOf(Kernel, Planned)),
      Original(Kernel.Analysis->effects().Cost) {
  auto IsNested = [&](const program::SharedLoop *Loop) {
    return llvm::any_of(Loops, [&](const program::SharedLoop *Outer) {
      return Outer->OrderedLoops.contains(Loop->Source);
    });
  };
  Work Rest = Original;
  for (const program::SharedLoop *Loop : Loops)
    if (!IsNested(Loop))
      Rest.add(Loop->Whole, -Loop->Runs * Loop->Iterations);
  Original = OfLane = atLeastNothing(Rest);
  for (const program::SharedLoop *Loop : Loops) {
    OfLane.add(teamWorkOf(*Loop, Lanes, Unseen));
    Original.add(originalWorkOf(*Loop, Unseen));
    // The outer loop's figures hold it too.
    if (IsNested(Loop))
      for (Work *Either : {&Original, &OfLane})
        Either->add(Loop->Whole, -Loop->Runs * Loop->Iterations);
  }
  OfLane = atLeastNothing(OfLane);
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
  unsigned Resident =
      std::max(1U, Kernel.Model.occupancy(Kernel.Compiled).Warps);
  return smallGridClocks(Kernel, Original, Threads / WarpSize, Resident) /
         smallGridClocks(Kernel, OfLane, Threads / TeamsEach, ResidentWarps);
}

unsigned TeamForecast::residentThreads() const {
  return ResidentWarps * (WarpSize / Lanes);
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

#include "Timing.h"

namespace ksplit::checker {
namespace {

using Times = std::vector<uint64_t>;
using Field = std::vector<const Candidate *>;

uint64_t quartile(Times Values, size_t Which) {
  std::sort(Values.begin(), Values.end());
  return Values[Values.size() * Which / 4];
}

uint64_t median(const Times &Values) { return quartile(Values, 2); }

/// Between the quartiles, so that one stray run does not count.
uint64_t spread(const Times &Values) {
  return quartile(Values, 3) - quartile(Values, 1);
}

struct Heat {
  /// The original's are under null. A split that failed has none.
  std::map<const Candidate *, Times> Taken;
  uint64_t Threads = 0;

  bool reaches(double Gain, const Candidate *Split) const {
    auto Samples = Taken.find(Split);
    return Samples != Taken.end() &&
           Gain * static_cast<double>(median(Samples->second)) <
               static_cast<double>(median(Taken.at(nullptr)));
  }
  Field thoseThatReach(double Gain, const Field &Splits) const {
    Field Some;
    std::copy_if(Splits.begin(), Splits.end(), std::back_inserter(Some),
                 [&](const Candidate *Tried) { return reaches(Gain, Tried); });
    return Some;
  }
};

/// In turns, so that a drifting clock slows all alike.
Heat runHeat(Runner &Versions, Field Splits, size_t Rounds,
             unsigned Halvings = 0) {
  Heat Result;
  Splits.insert(Splits.begin(), nullptr);
  for (size_t Round = 0; Round < Rounds; ++Round)
    for (const Candidate *Tried : Splits) {
      Versions.Memory.restoreChanged();
      if (std::optional<Launched> Ran =
              Versions.run({Tried, false, Halvings})) {
        Result.Taken[Tried].push_back(Versions.Watch.nanoseconds());
        Result.Threads = Ran->Threads;
      } else {
        Result.Taken.erase(Tried);
      }
    }
  return Result;
}

size_t roundsAfter(const Heat &WarmUp) {
  constexpr uint64_t ShortNanoseconds = 20'000'000;
  constexpr uint64_t LongNanoseconds = 400'000'000;
  uint64_t All = 0;
  for (const auto &Samples : WarmUp.Taken)
    All += Samples.second.front();
  return All < ShortNanoseconds ? 15 : All < LongNanoseconds ? 7 : 3;
}

/// The nanoseconds of each stage, with spaces between them.
std::string timeStages(Runner &Versions, const Candidate &Split,
                       size_t Rounds) {
  std::vector<Times> Stages(Split.Stages);
  for (size_t Round = 0; Round < Rounds; ++Round) {
    Versions.Memory.restoreChanged();
    if (!Versions.run({&Split, false, 0}, /*WithLaps=*/true))
      return "";
    Times Laps = Versions.Watch.laps(Split.Stages);
    for (size_t Stage = 0; Stage < Laps.size(); ++Stage)
      Stages[Stage].push_back(Laps[Stage]);
  }
  std::string Text;
  for (const Times &Laps : Stages)
    Text += std::to_string(median(Laps)) + " ";
  return Text;
}

/// For each split that wins, the fewest threads down to which it does.
std::map<const Candidate *, uint64_t> findLeastThreads(Runner &Versions,
                                                       Field Winners, Heat Last,
                                                       size_t Rounds,
                                                       bool Shrinks) {
  constexpr double ClearGain = 1.03;
  std::map<const Candidate *, uint64_t> Least;
  for (unsigned Halvings = 1;; ++Halvings) {
    Winners = Last.thoseThatReach(ClearGain, Winners);
    for (const Candidate *Tried : Winners)
      Least[Tried] = Last.Threads;
    if (Winners.empty() || !Shrinks)
      return Least;
    uint64_t Before = Last.Threads;
    Last = runHeat(Versions, Winners, Rounds, Halvings);
    if (Last.Threads == Before)
      return Least;
  }
}

uint64_t multiprocessors() {
  CUdevice Device = 0;
  int Count = 0;
  if (cuCtxGetDevice(&Device) == CUDA_SUCCESS)
    cuDeviceGetAttribute(&Count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                         Device);
  return Count;
}

} // namespace

void timeSplits(Runner &Versions, const std::vector<const Candidate *> &Splits,
                const Settings &Setup) {
  const Request &Launch = Versions.Launch;
  bool Tunes = Setup.Tunes;
  bool Shrinks = Setup.Shrinks && Launch.MayShrink;
  // One run is enough for a long one that loses by this much.
  constexpr double Hopeless = 0.65;
  constexpr size_t FewRounds = 3;
  Heat WarmUp = runHeat(Versions, Splits, 1);
  size_t Rounds = roundsAfter(WarmUp);
  Field Hopeful = Tunes && Rounds == FewRounds
                      ? WarmUp.thoseThatReach(Hopeless, Splits)
                      : Splits;
  Heat Whole = runHeat(Versions, Hopeful, Rounds);
  Whole.Taken.merge(WarmUp.Taken);
  std::map<const Candidate *, uint64_t> Least;
  if (Tunes)
    Least = findLeastThreads(Versions, Hopeful, Whole, Rounds / 2 | 1, Shrinks);

  const Times &Original = Whole.Taken.at(nullptr);
  for (size_t Index = 0; Index < Launch.CandidateCount; ++Index) {
    const Candidate &Tried = Launch.Candidates[Index];
    // Its wrapper would run the original here.
    const Times &Own = Tried.Obstacle ? Original : Whole.Taken[&Tried];
    if (Own.empty())
      continue;
    bool HasLaps = Tunes && !Tried.Obstacle && Tried.Stages > 1 &&
                   Whole.reaches(Hopeless, &Tried);
    Versions.Report(
        Versions.record("timed", Tried)
            .add("original", median(Original))
            .add("split", median(Own))
            .add("originalSpread", spread(Original))
            .add("splitSpread", spread(Own))
            .add("stages",
                 HasLaps ? timeStages(Versions, Tried, Rounds / 2) : "")
            .add("threads", Launch.Threads)
            .add("blockThreads", Launch.Configuration[3] *
                                     Launch.Configuration[4] *
                                     Launch.Configuration[5])
            .add("leastThreads", Least[&Tried])
            .add("shrinks", Shrinks)
            .add("multiprocessors", multiprocessors())
            .add("belowThreshold", Tried.BelowThreshold));
  }
}

} // namespace ksplit::checker

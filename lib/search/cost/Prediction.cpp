// A plan's stages, how often each runs, and the time of them all.
#include "analysis/flow/Slice.h"
#include "search/propose/Candidates.h"
#include "search/propose/Rescue.h"
#include <cmath>

namespace ksplit::search {
using namespace analysis;

/// With no data to go by, threads spread evenly over the arms that are queued,
/// and over one more where they would otherwise have no choice. A loop has one
/// more still, as its heavy events are seldom the commonest.
static double shareOfAnArm(const program::Program &Parts) {
  std::set<unsigned> Arms;
  for (const program::Stage &Each : Parts.Stages)
    if (Each.Arm)
      Arms.insert(Each.Arm);
  size_t Others = !Parts.Loops.empty() ? 2 : Arms.size() == 1;
  return Parts.IsQueued ? 1 / static_cast<double>(Arms.size() + Others) : 1;
}

static double runsOf(Facts &Known, const program::Program &Parts,
                     const program::Stage &Part) {
  auto ShareOf = [&](const program::Stage &Of) {
    return Of.Arm ? shareOfAnArm(Parts) : 1;
  };
  // The part of a loop's iterations that its rounds get through.
  auto Covered = [&](const program::Loop &Repeated) {
    constexpr double UsualLength = 12;
    // Of a sweep over an array that the arguments measure.
    constexpr double SweepLength = 200;
    double Length = Repeated.DependsOnData
                        ? std::min(Repeated.LikelyIterations, UsualLength)
                    : Known.iterationsOf(*Repeated.Source) == 0
                        ? SweepLength
                        : Repeated.LikelyIterations;
    double Visits = 0;
    for (const program::Stage &Each : Parts.Stages)
      if (!Each.Within.empty() && &Parts.Loops[Each.Within.back()] == &Repeated)
        Visits = std::max(Visits, ShareOf(Each) * Length);
    return Repeated.Trips
               ? 1
               : std::min(1.0, Repeated.Rounds / std::max(Visits, 1.0));
  };
  double Runs = ShareOf(Part);
  for (unsigned Index : Part.Within)
    Runs *= Parts.Loops[Index].LikelyIterations * Covered(Parts.Loops[Index]);
  for (const program::Loop &Each : Parts.Loops)
    if (Each.Source == Part.Finishes)
      Runs *= (1 - Covered(Each)) /
              static_cast<double>(llvm::count_if(
                  Parts.Stages, [&](const program::Stage &Other) {
                    return Other.Finishes == Part.Finishes;
                  }));
  return Runs;
}

/// For each thread.
static double sharedTrafficOf(const SearchSpace &In,
                              const program::Stage &Part) {
  constexpr double UsualDynamicBytes = 32;
  double Bytes = 0;
  for (model::VariableId Id : llvm::concat<const model::VariableId>(
           Part.RestoresShared, Part.SavesShared)) {
    const model::Variable &Named = In.Known.kernel().Variables[Id];
    Bytes += Named.IsExtern
                 ? UsualDynamicBytes
                 : static_cast<double>(Named.Size) / In.Model.blockThreads();
  }
  return Bytes;
}

/// In a loop with queues, a warp runs only until its last thread has taken a
/// queued arm.
static Profile profileIn(const SearchSpace &In, const program::Program &Parts,
                         const program::Stage &Part) {
  if (!Parts.IsQueued || Parts.Loops.empty() || !holdsCut(Part.Body))
    return profileOf(In.Known, Part);
  double UntilLast =
      1 + std::log(toolchain::WarpSize) / -std::log1p(-shareOfAnArm(Parts));
  program::Stage Shortened = Part;
  forEachNode(Shortened.Body, [&](Node &Each) {
    if (Each.Kind == model::Shape::Loop && holdsCut(Each) &&
        llvm::any_of(Parts.Loops, [&](const program::Loop &Repeated) {
          return Repeated.Source == Each.Source;
        }))
      Each.Iterations = std::min(Each.likelyIterations(), UntilLast);
  });
  Shortened.Does = summarize(In.Known.kernel(), Shortened.Body);
  return profileOf(In.Known, Shortened);
}

double Candidate::clocksIn(const CostModel &Model) const {
  double Sum = 0;
  double Gain = 0;
  for (auto [Part, Times, Work, Figures] :
       llvm::zip(Parts.Stages, Runs, Profiles, Compiled)) {
    double Own = Model.forStage(Part.BlockThreads).clocks(Work, Figures);
    // A stage that cannot launch counts even if it should seldom run.
    Sum += std::max(Times, 1e-6) * Own;
    Gain = std::max(Gain, Model.clocks(Work, Model.measured()) / Own);
  }
  return Parts.isDispatch() && Gain > 0 ? Model.originalClocks() / Gain : Sum;
}

void Candidate::predict(const CostModel &Model) {
  constexpr double NearlyAsLong = 0.95;
  Clocks = clocksIn(Model);
  if (Parts.isDispatch())
    IsVacuous = Clocks > NearlyAsLong * Model.originalClocks();
}

double Candidate::launches() const {
  double All = 0;
  for (const program::Stage &Each : Parts.Stages) {
    double Times = 1;
    for (unsigned Index : Each.Within)
      Times *= Parts.Loops[Index].Rounds;
    All += Times;
  }
  return All;
}

Candidate candidateOf(const SearchSpace &In, program::Program Parts) {
  Candidate Made{std::move(Parts)};
  Made.Parts.Limits = In.Limits;
  for (program::Stage &Each : Made.Parts.Stages) {
    Made.Profiles.push_back(profileIn(In, Made.Parts, Each));
    // Queued threads are no longer neighbours in memory. And the original moves
    // only the bytes of the threads in an arm, so a queue saves none.
    constexpr double Scattering = 3;
    // After an arm, the frames are still in the cache.
    double Carried = Each.SavedBytes + (Each.IsAfter ? 0 : Each.RestoredBytes);
    if (double &Bytes = Made.Profiles.back().MemoryBytes;
        Made.Parts.IsQueued && Each.Number != 0)
      Bytes = Scattering *
              (Carried + (Bytes - Each.SavedBytes - Each.RestoredBytes) /
                             (Each.Arm ? shareOfAnArm(Made.Parts) : 1));
    Made.Profiles.back().MemoryBytes += sharedTrafficOf(In, Each);
    Made.Runs.push_back(runsOf(In.Known, Made.Parts, Each));
    Made.Compiled.push_back(
        fitStage(In.Model, Made.Parts, Each,
                 In.Model.guessFigures(Made.Profiles.back())));
  }
  constexpr double NearlyAll = 0.9;
  const Profile &Whole = In.Model.whole();
  for (auto [Times, Work, Guess] :
       llvm::zip(Made.Runs, Made.Profiles, Made.Compiled))
    Made.IsVacuous |=
        Times * (latencyOf(Work.Cost) + Work.LoadedBytes) >=
            NearlyAll * (latencyOf(Whole.Cost) + Whole.LoadedBytes) &&
        Guess.Registers >= NearlyAll * In.Model.guessFigures(Whole).Registers;
  Made.IsVacuous |= !Made.Parts.Rolled.empty();
  Made.IsVacuous &= !Made.Parts.IsQueued && !In.Limits.needsCopy();
  Made.predict(In.Model);
  return Made;
}

llvm::Expected<Candidate> makeCandidate(const SearchSpace &In,
                                        const plan::Plan &Wanted) {
  auto Parts = program::buildProgram(In.Known, In.Aliases, Wanted);
  if (!Parts)
    return Parts.takeError();
  Candidate Made = candidateOf(In, std::move(*Parts));
  Made.Wanted = Wanted;
  return Made;
}

llvm::Expected<Candidate> makeBestScheduled(const SearchSpace &In,
                                            plan::Plan Wanted, bool IsAsked) {
  auto Made = makeCandidate(In, Wanted);
  if (IsAsked && Made && Made->Parts.Stages.empty())
    return fail({In.Known.kernel().Where, Problem::Cut,
                 "the kernel has no effect, so no stage has", ""});
  if (!Made || Wanted.IsQueued || In.Limits.HasNoFallback ||
      !Wanted.Moved.empty())
    return Made;
  if (llvm::all_of(
          Made->Parts.Loops,
          [](const program::Loop &Each) { return Each.Trips.has_value(); }) &&
      !(IsAsked && cutsHeavyArm(In.Known, Wanted)))
    return Made;
  Wanted.IsQueued = true;
  auto Queued = makeCandidate(In, Wanted);
  if (Queued)
    return Queued;
  Made->Missed = toDiagnostic(Queued.takeError());
  return Made;
}

} // namespace ksplit::search

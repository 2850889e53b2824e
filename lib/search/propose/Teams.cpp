#include "search/propose/Teams.h"
#include "search/Lookup.h"
#include "search/cost/TeamCost.h"
#include "search/cost/Trials.h"
#include "search/propose/Experiments.h"
#include "search/propose/Spreading.h"
#include "search/propose/TeamLoops.h"
#include "support/Log.h"
#include "support/Process.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::search {
using program::SharedLoop;

namespace {

/// For each multiprocessor. More keep it busy as they are.
constexpr unsigned BusyThreads = 512;

/// One warp for each scheduler, so that repeated work costs nothing.
constexpr unsigned FreeLanes = 128;

/// Near the crossover, the forecast errs by this much.
constexpr double SafeGain = 1.5;

struct Proposal {
  plan::Variant Planned;
  double Gain = 0;
};

/// For each multiprocessor: those of the largest small launch that `tune` saw,
/// or of one in the source. Zero if they are unknown, unset if all are large.
std::optional<unsigned> smallGridOf(const Wishes &Asked,
                                    const Subject &Kernel) {
  unsigned Multiprocessors = Kernel.Model.target().Multiprocessors;
  std::set<uint64_t> Grids = {Kernel.Launches.SmallestGrid};
  if (const KernelUsage *Seen = usageOf(Asked, Kernel))
    Grids = Seen->Grids;
  else if (Kernel.Launches.HasUnknownGrid)
    return 0;
  for (uint64_t Threads : llvm::reverse(Grids))
    if (Threads <= uint64_t{BusyThreads} * Multiprocessors)
      return llvm::divideCeil(Threads, Multiprocessors);
  return std::nullopt;
}

/// For the report: the loops that can be shared, or else why a heavy one
/// cannot.
void noteLoops(const TeamLoops &Found, Decision &Verdict) {
  constexpr double Heavy = 0.5;
  constexpr double LeastGain = 1.5;
  for (const SharedLoop *Loop :
       Found.bestFor(plan::MostLanes, LeastGain, false))
    Verdict.Shareable.insert(Loop->Source->Where);
  if (!Verdict.Shareable.empty())
    return;
  for (const TeamLoops::Loop &Loop : Found.all()) {
    if (Loop.Share < Heavy)
      continue;
    if (Loop.Obstacle)
      Verdict.Unshareable = Loop.Obstacle;
    else if (Loop.Shared && Loop.Shared->Dependence)
      Verdict.Unshareable = {
          Loop.Shared->Dependence->Where, Problem::Team,
          "too much of the loop on line " +
              std::to_string(Loop.Source->Where.Line) +
              " must run in order: " + Loop.Shared->Dependence->Message,
          ""};
    if (Verdict.Unshareable)
      return;
  }
}

/// The one that is sure to gain most on a grid of \p Threads.
std::vector<Proposal> proposeClear(const Subject &Kernel,
                                   const TeamLoops &Found, unsigned Threads) {
  constexpr double ClearTeamGain = 2;
  constexpr double LeastSavedClocks = 10'000;
  constexpr double LoopGain = 1.5;
  constexpr unsigned UsualThreads = 16;
  std::vector<Proposal> Best;
  for (unsigned Lanes : Found.likelyLanes()) {
    SharedLoops Loops = Found.bestFor(Lanes, LoopGain, true);
    TeamForecast Forecast(Kernel, Loops, Lanes);
    unsigned Most = std::min(Forecast.mostThreads(SafeGain), BusyThreads);
    if (Found.leavesOpenLoop(Loops))
      Most = std::min(Most, FreeLanes / Lanes);
    Proposal Own{Found.variantOf(Loops, Lanes),
                 Forecast.gainAt(Threads ? Threads : UsualThreads)};
    if (Own.Gain < ClearTeamGain || Most < std::max(Threads, 1U) ||
        Forecast.savedClocks() < LeastSavedClocks)
      continue;
    Own.Planned.Assumes.MostThreads = Most;
    if (!llvm::all_of(Loops,
                      [](const SharedLoop *Loop) { return Loop->Count; }))
      Own.Planned.Settings.Team.LeastIterations = AssumedIterations;
    if (Best.empty() || Own.Gain > Best.front().Gain)
      Best = {Own};
  }
  return Best;
}

/// It runs on the grid that was seen, and as far beyond as it should gain.
unsigned reachOf(const TeamForecast &Forecast, unsigned Threads) {
  return std::max(Forecast.mostThreads(SafeGain), Threads + Threads / 4 + 1);
}

std::vector<Proposal> proposeToTime(const Subject &Kernel,
                                    const TeamLoops &Found, unsigned Threads) {
  constexpr size_t MostTimed = 4;
  constexpr double Hopeless = 0.9;
  std::vector<Proposal> All;
  for (unsigned Lanes : Found.likelyLanes())
    for (double LoopGain : {1.1, 2.5}) {
      SharedLoops Loops = Found.bestFor(Lanes, LoopGain, false);
      TeamForecast Forecast(Kernel, Loops, Lanes);
      Proposal Own{Found.variantOf(Loops, Lanes), Forecast.gainAt(Threads)};
      Own.Planned.Assumes.MostThreads = reachOf(Forecast, Threads);
      if (!Loops.empty() && Own.Gain > Hopeless &&
          (All.empty() || All.back().Planned != Own.Planned))
        All.push_back(std::move(Own));
    }
  std::ranges::sort(All, {}, [](const Proposal &Own) {
    return std::pair(-Own.Gain, Own.Planned);
  });
  // The model is surer of the loops than of the lanes, so only the best number
  // of lanes is tried twice.
  std::set<unsigned> Taken;
  if (unsigned Best = All.empty() ? 0 : All.front().Planned.Settings.Team.Lanes)
    std::erase_if(All, [&](const Proposal &Own) {
      unsigned Lanes = Own.Planned.Settings.Team.Lanes;
      return !Taken.insert(Lanes).second && Lanes != Best;
    });
  All.resize(std::min(All.size(), MostTimed));
  for (const Proposal &Own : All)
    logDetail(llvm::formatv(
        "{0}: teams of {1} on {2} loops are predicted at {3:F2}x",
        Kernel.kernel().DisplayName, Own.Planned.Settings.Team.Lanes,
        Own.Planned.Settings.Team.Loops.size(), Own.Gain));
  return All;
}

/// With each number of lanes that may do, the best first.
llvm::Expected<std::vector<Proposal>>
proposeMarked(const Wishes &Asked, const Subject &Kernel, unsigned Threads) {
  plan::Variant Marked = baseOfTeams(Kernel);
  Marked.Settings.Team = {plan::MostLanes, Kernel.MarkedTeam.Loops};
  auto Built =
      program::buildProgram(*Kernel.Analysis, Kernel.Launches.Same, {{Marked}});
  if (!Built)
    return Built.takeError();
  SharedLoops Loops;
  unsigned Longest = plan::LeastLanes;
  for (const program::Stage *Stage : Built->stages())
    for (const SharedLoop &Loop : Stage->Team.Loops) {
      Loops.push_back(&Loop);
      Longest = std::max(Longest, Loop.Count.value_or(plan::MostLanes));
    }
  std::vector<Proposal> All;
  unsigned Lanes = Kernel.MarkedTeam.Lanes ? Kernel.MarkedTeam.Lanes
                                           : std::min(Longest, plan::MostLanes);
  do {
    plan::Variant &Planned = All.emplace_back(Marked).Planned;
    Planned.Settings.Team.Lanes = Lanes;
    Planned.Assumes.MostThreads =
        Asked.Force
            ? 0
            : std::max(FreeLanes / Lanes, reachOf({Kernel, Loops, Lanes},
                                                  Asked.Tunes ? Threads : 0));
  } while (Asked.Tunes && !Kernel.MarkedTeam.Lanes && (Lanes /= 2) >= 4);
  return All;
}

/// Whether it may load what other threads change by atomics. Code often does so
/// on purpose, and two lanes of a team might then see different values.
bool mayRace(const Subject &Kernel) {
  std::set<analysis::ObjectId> Changed;
  std::set<analysis::ObjectId> Loaded;
  for (auto [Touch, Times] : Kernel.Analysis->effects().Accesses)
    if (Touch->Source->Does & model::Atomic)
      Changed.insert(Touch->Objects.begin(), Touch->Objects.end());
    else if (Touch->Reads)
      Loaded.insert(Touch->Objects.begin(), Touch->Objects.end());
  return llvm::any_of(
      Changed, [&](analysis::ObjectId Id) { return Loaded.contains(Id); });
}

/// A wrapper runs no stage for which the driver must reserve more stack. Where
/// only a prediction speaks for it, it may keep no array there: all lanes store
/// to their own stacks, which can take longer than the work.
bool isTooHeavy(const Wishes &Asked, const Subject &Kernel,
                const Candidate &Compiled) {
  constexpr unsigned ReservedStack = 1024;
  // What the math library's slow paths take.
  constexpr unsigned HarmlessStack = 48;
  unsigned Most = Asked.Tunes
                      ? std::max(ReservedStack, Kernel.Compiled.StackBytes)
                      : HarmlessStack;
  return Kernel.MarkedTeam.Loops.empty() &&
         llvm::any_of(Compiled.Stages, [&](const StageEstimate &Stage) {
           return Compiled.Plan.Variants[Stage.Variant].hasTeam() &&
                  Stage.Compiled.StackBytes > Most;
         });
}

/// Whether the planner may add a variant of its own accord.
bool isFree(const Wishes &Asked, const Decision &Verdict) {
  return !Verdict.Asked.IsFromUser && Verdict.Asked.Purposes.empty() &&
         !Verdict.IsAdaptive &&
         (!Verdict.Splits ||
          (!Asked.Force && !Verdict.Best->Plan.IsSelectedOnDevice));
}

llvm::Expected<std::vector<Proposal>>
propose(const Wishes &Asked, const plan::PlanFile &Stored, Decision &Verdict) {
  constexpr double LeastClocks = 3'000;
  const Subject &Kernel = *Verdict.Kernel;
  Decisions Unheard;
  bool IsMarked = !Kernel.MarkedTeam.Loops.empty();
  if (Kernel.kernel().IsSkipped || hasPassed(Asked.Deadline) ||
      (usageOf(Asked, Kernel) && !whyNotTuned(Asked, Verdict).empty()) ||
      findStored(Stored, Asked, Verdict, Unheard))
    return std::vector<Proposal>();
  std::optional<unsigned> Threads = smallGridOf(Asked, Kernel);
  const analysis::Work &Cost = Kernel.Analysis->effects().Cost;
  if (!IsMarked &&
      (!Threads || !isFree(Asked, Verdict) || (Asked.Tunes && *Threads == 0) ||
       !Cost.HasLoop || (soloClocksOf(Cost) < LeastClocks && !Asked.Tunes)))
    return std::vector<Proposal>();
  if (std::optional<Diagnostic> Hazard = Kernel.hazard())
    return fail(*Hazard);
  if (IsMarked && !Verdict.Asked.Purposes.empty())
    return fail({Kernel.kernel().Where, Problem::Team,
                 "a kernel that needs a recipe's plan gets no team",
                 "take out the marker"});
  if (IsMarked)
    return proposeMarked(Asked, Kernel, Threads.value_or(0));
  plan::Variant Base = baseOfTeams(Kernel);
  TeamLoops Found(Kernel, Base);
  noteLoops(Found, Verdict);
  if (!Asked.Tunes) {
    std::vector<Proposal> Clear;
    if (Base.Cuts.empty() && !mayRace(Kernel))
      Clear = proposeClear(Kernel, Found, *Threads);
    if (std::optional<plan::Variant> Spread = findSpread(Kernel, *Threads))
      Clear.push_back({*Spread});
    return Clear;
  }
  std::vector<Proposal> All = proposeToTime(Kernel, Found, *Threads);
  Base.Settings.Team.Arrays = findCommonArrays(Kernel);
  if (!Base.Settings.Team.Arrays.empty())
    llvm::append_range(All, proposeToTime(Kernel, {Kernel, Base}, *Threads));
  return All;
}

/// \p Team beside what the kernel has for larger grids.
plan::Plan joinedWith(const Decision &Verdict, const plan::Variant &Team) {
  if (!Verdict.Splits || !Team.dependsOnSize() ||
      Verdict.Best->Plan.IsSelectedOnDevice ||
      Verdict.Best->Plan.LeastThreads == plan::NeverWorthwhile)
    return {{Team}};
  plan::Plan Plan = Verdict.Best->Plan;
  Plan.Variants.insert(Plan.Variants.begin(), Team);
  return Plan;
}

void refuseMarker(Decision &Verdict, Diagnostic Why, Decisions &Out) {
  if (Verdict.Kernel->MarkedTeam.Loops.empty())
    return logDetail(Verdict.kernel().DisplayName +
                     ": a team is refused: " + Why.Message);
  if (!Verdict.Splits) {
    Verdict.Reason = Why.Message;
    Verdict.Refusal = Why;
  }
  Out.Errors.push_back(std::move(Why));
}

void take(Decision &Verdict, Candidate Joined) {
  if (Joined.Plan.Variants.size() > 1)
    Verdict.ForLargeGrids = std::move(Verdict.Best);
  else if (Verdict.Best)
    Verdict.Contenders.insert(Verdict.Contenders.begin(),
                              std::move(*Verdict.Best));
  Verdict.Best = std::make_unique<Candidate>(std::move(Joined));
  if (!Verdict.Splits)
    Verdict.WhyOnlySmallGrids = std::exchange(Verdict.Reason, "");
  Verdict.Splits = true;
  Verdict.Refusal.reset();
}

} // namespace

llvm::Error tryTeams(const Wishes &Asked, const plan::PlanFile &Stored,
                     Decisions &Out) {
  std::vector<Trial> Trials(Out.Kernels.size());
  std::vector<std::optional<Diagnostic>> Refusals(Trials.size());
  inParallel(Trials.size(), Asked.Jobs, [&](size_t Index) {
    Decision &Verdict = Out.Kernels[Index];
    Trials[Index].For = &Verdict;
    std::vector<Proposal> All;
    if (llvm::Error Why = propose(Asked, Stored, Verdict).moveInto(All))
      Refusals[Index] = toDiagnostic(std::move(Why));
    for (const Proposal &Own : All)
      if (auto Built =
              makeCandidate(*Verdict.Kernel, joinedWith(Verdict, Own.Planned)))
        Trials[Index].Candidates.push_back(std::move(*Built));
      else
        Refusals[Index] = toDiagnostic(Built.takeError());
  });
  std::vector<TrialFailure> Failures;
  if (llvm::Error Failure = compileAside(Trials, Asked.Jobs).moveInto(Failures))
    return Failure;
  for (auto [Done, Refusal, Failed] :
       llvm::zip_equal(Trials, Refusals, Failures)) {
    Decision &Verdict = *Done.For;
    llvm::erase_if(Done.Candidates, [&](const Candidate &Compiled) {
      return isTooHeavy(Asked, *Verdict.Kernel, Compiled);
    });
    if (Done.Candidates.empty() && (Refusal || Failed.Refusal))
      refuseMarker(Verdict, Refusal ? *Refusal : *Failed.Refusal, Out);
    else if (Asked.Tunes)
      std::ranges::move(Done.Candidates,
                        std::back_inserter(Verdict.Contenders));
    else if (!Done.Candidates.empty())
      take(Verdict, std::move(*std::ranges::max_element(
                        Done.Candidates, {}, [](const Candidate &Compiled) {
                          return Compiled.Plan.hasTeam();
                        })));
  }
  return llvm::Error::success();
}

} // namespace ksplit::search

#include "search/propose/Teams.h"
#include "analysis/loops/Races.h"
#include "search/Lookup.h"

#include "search/cost/TeamCost.h"
#include "search/cost/Trials.h"
#include "search/propose/Experiments.h"
#include "search/propose/Spreading.h"
#include "search/propose/TeamChoice.h"
#include "support/Log.h"
#include "support/Process.h"

namespace ksplit::search {
using program::SharedLoop;

namespace {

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

Diagnostic tooMuchInOrder(const SharedLoop &Loop, const Diagnostic &Cause) {
  return {Cause.Where, Problem::Team,
          "too much of the loop on line " +
              std::to_string(Loop.Source->Where.Line) +
              " must run in order: " + Cause.Message,
          ""};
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
      Verdict.Unshareable =
          tooMuchInOrder(*Loop.Shared, *Loop.Shared->Dependence);
    if (Verdict.Unshareable)
      return;
  }
}

/// The variants for small grids, the smallest first.
using Proposal = std::vector<plan::Variant>;

/// Of the work of a team's loops, what runs in order.
double orderedShareOf(const program::Program &Built) {
  double InOrder = 0;
  double Whole = 1;
  for (const SharedLoop &Loop : Built.stages().back()->Team.Loops) {
    InOrder += Loop.Runs * Loop.Iterations * soloClocksOf(Loop.InOrder);
    Whole += Loop.Runs * Loop.Iterations * soloClocksOf(Loop.Whole);
  }
  return InOrder / Whole;
}

/// With each number of lanes that may do, the best first.
llvm::Expected<std::vector<Proposal>>
proposeMarked(const Wishes &Asked, Decision &Verdict, unsigned Threads) {
  constexpr double NearlyAll = 0.8;
  const Subject &Kernel = *Verdict.Kernel;
  plan::Variant Marked = baseOfTeams(Kernel);
  Marked.Settings.Team = {plan::MostLanes, Kernel.MarkedTeam.Loops};
  auto Build = [&](const plan::Variant &Planned) {
    return program::buildProgram(*Kernel.Analysis, Kernel.Launches.Same,
                                 {{Planned}});
  };
  auto Built = Build(Marked);
  if (!Built)
    return Built.takeError();
  plan::Variant Listing = Marked;
  Listing.Settings.Team.ListBytes = listBytesOf(Kernel);
  if (auto Listed = llvm::expectedToOptional(Build(Listing));
      Listed && orderedShareOf(*Listed) < NearlyAll * orderedShareOf(*Built)) {
    Marked = Listing;
    *Built = std::move(*Listed);
  }
  if (const SharedLoop &First = Built->stages().back()->Team.Loops.front();
      !Asked.Force && !Asked.Tunes && First.Dependence &&
      orderedShareOf(*Built) > NearlyAll) {
    Verdict.Unshareable = tooMuchInOrder(First, *First.Dependence);
    return std::vector<Proposal>();
  }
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
    plan::Variant &Planned = All.emplace_back().emplace_back(Marked);
    Planned.Settings.Team.Lanes = Lanes;
    Planned.Assumes.MostThreads =
        Asked.Force ? 0
                    : reachOf(Kernel, Loops, Planned.Settings.Team,
                              Asked.Tunes ? Threads : 0);
  } while (Asked.Tunes && !Kernel.MarkedTeam.Lanes && (Lanes /= 2) >= 4);
  return All;
}

/// A wrapper runs no stage for which the driver must reserve more stack. Where
/// only a prediction speaks for it, it may keep no large array there: all lanes
/// store to their own stacks, which can take longer than the work.
bool isTooHeavy(const Wishes &Asked, const Subject &Kernel,
                const Candidate &Compiled) {
  constexpr unsigned ReservedStack = 1024;
  // The math library's slow paths and a few short vectors.
  constexpr unsigned HarmlessStack = 128;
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
    return proposeMarked(Asked, Verdict, Threads.value_or(0));
  TeamLoops Found(Kernel, baseOfTeams(Kernel));
  noteLoops(Found, Verdict);
  std::vector<Proposal> All;
  if (Asked.Tunes) {
    for (const plan::Variant &Team : findTeamsToTime(Kernel, Found, *Threads))
      All.push_back({Team});
    return All;
  }
  std::optional<plan::Variant> Team = findClearTeam(Kernel, Found, *Threads);
  std::optional<plan::Variant> Spread = findSpread(Kernel, *Threads);
  if (Team && !analysis::mayLoadWhatAtomicsChange(*Kernel.Analysis)) {
    All.push_back({*Team});
    if (Spread && *Threads == 0 &&
        Spread->Assumes.MostThreads > 2 * Team->Assumes.MostThreads)
      All.back().push_back(*Spread);
  }
  if (Spread)
    All.push_back({*Spread});
  return All;
}

/// \p Small beside what the kernel has for larger grids.
plan::Plan joinedWith(const Decision &Verdict, const Proposal &Small) {
  if (!Verdict.Splits || !Small.front().dependsOnSize() ||
      Verdict.Best->Plan.IsSelectedOnDevice ||
      Verdict.Best->Plan.LeastThreads == plan::NeverWorthwhile)
    return {Small};
  plan::Plan Plan = Verdict.Best->Plan;
  Plan.Variants.insert(Plan.Variants.begin(), Small.begin(), Small.end());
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
  if (Joined.Plan.Variants.size() > 1 &&
      Joined.Plan.Variants.back().Assumes.MostThreads == 0)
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
      if (auto Built = makeCandidate(*Verdict.Kernel, joinedWith(Verdict, Own)))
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
    if (std::optional<Diagnostic> Why = Verdict.Unshareable;
        Why && !Verdict.Kernel->MarkedTeam.Loops.empty()) {
      Why->Remedy = "the marker is followed only with --force";
      Out.Warnings.push_back(std::move(*Why));
    }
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

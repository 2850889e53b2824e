#include "search/propose/Shortlisting.h"
#include "search/Lookup.h"
#include "search/StoredPlans.h"
#include "search/mappings/MappingModel.h"
#include "search/propose/Caps.h"
#include "search/propose/Dispatch.h"
#include "search/propose/Experiments.h"
#include "search/propose/Options.h"

namespace ksplit::search {
using namespace toolchain;

namespace {

constexpr size_t MostCompiled = 6;
constexpr size_t MostMeasured = 8;

void refuse(Decision &Verdict, Diagnostic Cause) {
  Verdict.Reason = Cause.Message;
  Verdict.Refusal = std::move(Cause);
}

/// Empty if fewer registers could help.
std::string whyLight(const Decision &Verdict) {
  Occupancy Resident = Verdict.model().occupancy(Verdict.Kernel->Compiled);
  if (Verdict.Kernel->Compiled.SpillStoreBytes > 0)
    return "";
  if (Resident.LimitedBy != Limit::Registers)
    return "registers do not limit its occupancy";
  return Resident.Fraction >= 0.5
             ? "it is light: half of the warps or more are resident already"
             : "";
}

std::string whyNoCut(const Decision &Verdict) {
  constexpr double NearlyAll = 0.8;
  double Whole = latencyOf(Verdict.Kernel->Analysis->effects().Cost);
  for (auto [Id, Site] : llvm::enumerate(Verdict.kernel().Calls))
    if (Site.Obstacle && !Site.Obstacle->Where.File.empty() &&
        latencyOf(
            Verdict.Kernel->Analysis->effectsOf(static_cast<model::CallId>(Id))
                .Cost) >= NearlyAll * Whole)
      return "its work is in the call at " +
             ksplit::describe(Site.Obstacle->Where) + ", and " +
             Site.Obstacle->Message;
  for (const HeavyPoint &Point : Verdict.Kernel->Weight)
    if (Point.Loop)
      return "its work is in the loop at " + ksplit::describe(*Point.Loop) +
             ", whose iterations are too short to cut";
  return "no cut leaves work on both sides";
}

/// Only ptxas can say what these do to the registers.
void addUncut(const SearchSpace &Space, std::vector<Candidate> &All) {
  analysis::Facts &Analysis = *Space.Kernel.Analysis;
  std::vector<plan::Variant> Uncut = findUnrolled(Analysis);
  if (Space.Limits.needsCopy() || Space.IsThorough)
    Uncut.emplace_back();
  if (Space.IsThorough)
    llvm::append_range(Uncut, findInlined(Analysis));
  for (const plan::Variant &Planned : Uncut)
    if (auto Whole = llvm::expectedToOptional(
            makeCandidate(Space.Kernel, Space.planOf(Planned)));
        Whole && !Whole->Stages.empty())
      All.push_back(std::move(*Whole));
}

/// Beyond the first few, those that lose by more than the model errs.
void dropHopeless(const CostModel &Model, std::vector<Candidate> &Ranked) {
  constexpr size_t LeastMeasured = 2;
  constexpr double Hopeless = 1.7;
  size_t Rank = 0;
  llvm::erase_if(Ranked, [&](const Candidate &Guessed) {
    bool IsUncertain = llvm::any_of(
        Guessed.Program->stages(), [](const program::Stage *Stage) {
          return modelOf(Stage->Mapping).gainsByData();
        });
    return ++Rank > LeastMeasured &&
           Guessed.Clocks >
               (IsUncertain ? 2 : 1) * Hopeless * Model.originalClocks();
  });
}

/// Then one candidate is enough to say why.
bool promisesNothing(const CostModel &Model, const Candidate &Guessed) {
  // nvcc takes seconds for each copy of this much code.
  constexpr unsigned LongCodeBytes = 192 * 1024;
  double LeastGain = Model.measured().CodeBytes > LongCodeBytes ? 1.02 : 1;
  return LeastGain * Guessed.Clocks > Model.originalClocks();
}

void addDispatches(const SearchSpace &Space, Shortlist &Listed) {
  for (bool OnDevice : {false, true}) {
    auto Dispatch = findDispatch(Space.Kernel, OnDevice);
    if (!Dispatch) {
      Listed.Refusal = toDiagnostic(Dispatch.takeError());
      continue;
    }
    std::optional<Candidate> &Arms = *Dispatch;
    if (Arms && !OnDevice)
      llvm::append_range(Listed.Candidates,
                         findChainsOfArms(Space, Arms->Plan));
    if (Arms)
      Listed.Candidates.push_back(std::move(*Arms));
  }
}

/// `tune` tries them, and a report only names the likeliest.
void addLongShots(const SearchSpace &Space, Decision &Verdict,
                  std::vector<Candidate> &All) {
  std::vector<Candidate> LongShots = findLongShots(Space);
  if (!LongShots.empty())
    Verdict.LongShot = LongShots.front().Program->stages()[1]->From;
  if (Space.IsThorough)
    llvm::append_range(All, LongShots);
}

std::vector<Candidate> searchCandidates(const SearchSpace &Space,
                                        Decision &Verdict) {
  Shortlist Listed = findCuts(Space);
  bool MaySelect = !Space.Limits.needsCopy() && !Space.Limits.HasNoFallback;
  if (MaySelect)
    addDispatches(Space, Listed);
  std::vector<Candidate> &Best = Listed.Candidates;
  if (Best.empty() && Listed.Refusal)
    refuse(Verdict, *Listed.Refusal);
  else if (Best.empty())
    Verdict.Reason = whyNoCut(Verdict);
  else
    Verdict.Missed = Listed.Missed;
  std::ranges::sort(Best, isBetter);
  bool IsHopeless = !Best.empty() && !Space.Limits.needsCopy() &&
                    promisesNothing(Verdict.model(), Best.front());
  Best.resize(std::min(Best.size(), Space.IsThorough ? MostMeasured
                                    : IsHopeless     ? 1
                                                     : MostCompiled));
  if (Space.IsThorough)
    dropHopeless(Verdict.model(), Best);
  // The ranking puts last what leaves one stage with nearly all the work.
  if (std::optional<Candidate> &Phased = Listed.Phased;
      IsHopeless && Phased && Phased->Stages.size() > 1 &&
      llvm::all_of(Best, [&](const Candidate &Other) {
        return Phased->Clocks < Other.Clocks;
      }))
    Best.push_back(std::move(*Phased));
  if (MaySelect) {
    if (std::optional<Candidate> Sample = sampleOptions(Space.Kernel))
      Best.push_back(std::move(*Sample));
    addLongShots(Space, Verdict, Best);
  }
  addUncut(Space, Best);
  return std::move(Best);
}

std::vector<Candidate> follow(const plan::StoredPlan &Entry,
                              const std::string &Path, Decision &Verdict,
                              Decisions &Out) {
  Verdict.Asked.IsFromUser = true;
  auto Only = fromStored(*Verdict.Kernel, Entry);
  if (Only) {
    Verdict.Asked.Followed = Entry;
    warnOfIdleSettings(Entry, *Only, Verdict.Kernel->nvcc(), Out);
    return {std::move(*Only)};
  }
  Diagnostic Misfit = toDiagnostic(Only.takeError());
  refuse(Verdict, {Misfit.Where, Problem::Plan,
                   "the plan in " + displayPath(Path) + " does not fit '" +
                       Entry.Kernel + "': " + Misfit.Message,
                   "correct it, or run `ksplit tune` again"});
  return {};
}

/// Sets the mandate, and adds to \p Planned what the kernel's limits call for.
Rescue takeMandate(const Wishes &Asked, plan::Variant &Planned,
                   Decision &Verdict, Decisions &Out) {
  Rescue Needed = planRescue(*Verdict.Kernel, Asked.Needs, Planned);
  Verdict.Asked = {Needed.Purposes, !Planned.Cuts.empty() ||
                                        Asked.Needs.SliceBlocks ||
                                        Needed.Limits.Registers};
  if (Needed.Shortfall)
    (Needed.Shortfall->Kind == Problem::Slice && Needed.Purposes.empty()
         ? Out.Errors
         : Out.Warnings)
        .push_back(*Needed.Shortfall);
  return Needed;
}

/// For a kernel with a hazard, if a register cap is all that is asked of it.
std::optional<Candidate>
findPlainCopy(const std::optional<plan::StoredPlan> &Entry,
              const plan::Variant &Planned, const Rescue &Needed,
              Decision &Verdict) {
  const Subject &Kernel = *Verdict.Kernel;
  if ((!Entry && !Needed.Limits.needsCopy()) || !Kernel.hazard() ||
      !Kernel.mayBeCapped())
    return std::nullopt;
  std::optional<Candidate> Copy = llvm::expectedToOptional(
      Entry ? fromStored(Kernel, *Entry)
            : makeCandidate(Kernel,
                            {.Variants = {Planned}, .Limits = Needed.Limits}));
  if (!Copy)
    return std::nullopt;
  Verdict.Missed = Kernel.hazard();
  if (Entry) {
    Verdict.Asked.IsFromUser = true;
    Verdict.Asked.Followed = *Entry;
  }
  return Copy;
}

/// Returns whether it has none.
bool isFreeOfHazards(const std::optional<plan::StoredPlan> &Entry,
                     Decision &Verdict, Decisions &Out) {
  const Subject &Kernel = *Verdict.Kernel;
  std::optional<Diagnostic> Hazard = Kernel.hazard();
  if (!Hazard)
    return true;
  refuse(Verdict, *Hazard);
  if (Entry)
    Out.Warnings.push_back(
        {Entry->Places.of(), Problem::Unfollowed,
         "'" + Entry->Kernel +
             "' cannot be split, so this entry is not followed",
         "take out the entry, or mend what the kernel's own warning names"});
  return false;
}

} // namespace

std::vector<Candidate> shortlist(const Wishes &Asked,
                                 const plan::PlanFile &Stored,
                                 Decision &Verdict, Decisions &Out,
                                 const plan::NamedPlan *Model) {
  const Subject &Kernel = *Verdict.Kernel;
  if (Kernel.kernel().IsSkipped) {
    Verdict.Reason = "it is marked 'ksplit: skip'";
    findStored(Stored, Asked, Verdict, Out);
    return {};
  }
  plan::Variant Planned{.Cuts = Kernel.Marked};
  Rescue Needed = takeMandate(Asked, Planned, Verdict, Out);
  std::optional<plan::StoredPlan> Entry =
      findStored(Stored, Asked, Verdict, Out);
  if (Entry && Entry->keepsOriginal())
    Verdict.Reason =
        "its plan in " + displayPath(Stored.Path) + " keeps the original";
  if (hasPassed(Asked.Deadline))
    Verdict.Reason = TimeRanOut;
  else if (usageOf(Asked, Kernel))
    Verdict.Reason = whyNotTuned(Asked, Verdict);
  else if (!Entry && !Verdict.Asked.IsFromUser && !Asked.Force &&
           Needed.Purposes.empty())
    Verdict.Reason = whyLight(Verdict);
  if (!Verdict.Reason.empty() && Asked.Needs.SliceIterations)
    Verdict.Reason =
        (Needed.Shortfall ? Needed.Shortfall->Message
                          : "it has no loop that is long enough to slice") +
        ", and " + Verdict.Reason;
  if (!Verdict.Reason.empty())
    return {};
  if (std::optional<Candidate> Copy =
          findPlainCopy(Entry, Planned, Needed, Verdict))
    return {std::move(*Copy)};
  if (!isFreeOfHazards(Entry, Verdict, Out))
    return {};
  if (Entry)
    return follow(*Entry, Stored.Path, Verdict, Out);
  if (Model && Verdict.Asked.Purposes.empty())
    if (auto Alike =
            llvm::expectedToOptional(fromStored(Kernel, {.Plan = *Model})))
      return {std::move(*Alike)};
  SearchSpace Space{Kernel, Needed.Limits, /*IsThorough=*/Asked.Tunes};
  if (Planned == plan::Variant()) {
    std::vector<Candidate> Listed = searchCandidates(Space, Verdict);
    if (!Asked.Tunes && !Asked.Force && Needed.Purposes.empty())
      if (std::optional<Candidate> Capped = findCapped(Kernel))
        Listed.push_back(std::move(*Capped));
    if (Asked.Tunes)
      llvm::append_range(Listed, findExperiments(Asked, Kernel));
    return Listed;
  }
  auto Only = makeRegrouped(Space, Planned, /*IsAsked=*/true);
  if (!Only) {
    refuse(Verdict, toDiagnostic(Only.takeError()));
    return {};
  }
  std::vector<Candidate> All = {std::move(*Only)};
  if (Asked.Tunes) {
    addUncut(Space, All);
    llvm::append_range(All, findExperiments(Asked, Kernel));
  }
  return All;
}

} // namespace ksplit::search

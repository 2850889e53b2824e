#include "search/propose/Shortlisting.h"
#include "analysis/flow/Hazards.h"
#include "search/Lookup.h"
#include "search/StoredPlans.h"

namespace ksplit::search {
using namespace toolchain;

namespace {

constexpr size_t MostCompiled = 6;
constexpr size_t MostMeasured = 8;

void refuse(Decision &Made, Diagnostic Cause) {
  Made.Reason = Cause.Message;
  Made.Refusal = std::move(Cause);
}

/// Empty if fewer registers could help.
std::string whyLight(const Decision &Made) {
  Occupancy Resident = Made.model().occupancy(Made.Compiled);
  if (Made.Compiled.SpillStoreBytes > 0)
    return "";
  if (Resident.LimitedBy != Limit::Registers)
    return "registers do not limit its occupancy";
  return Resident.Fraction >= 0.5
             ? "it is light: half of the warps or more are resident already"
             : "";
}

std::string whyNoCut(const Decision &Made) {
  constexpr double NearlyAll = 0.8;
  double Whole = latencyOf(Made.Known->effects().Cost);
  for (auto [Id, Each] : llvm::enumerate(Made.kernel().Calls))
    if (Each.Obstacle && !Each.Obstacle->Where.File.empty() &&
        latencyOf(Made.Known->effectsOf(static_cast<model::CallId>(Id)).Cost) >=
            NearlyAll * Whole)
      return "its work is in the call at " +
             ksplit::describe(Each.Obstacle->Where) + ", and " +
             Each.Obstacle->Message;
  for (const HeavyPoint &Each : Made.Weight)
    if (Each.Loop)
      return "its work is in the loop at " + ksplit::describe(*Each.Loop) +
             ", whose iterations are too short to cut";
  return "no cut leaves work on both sides";
}

std::vector<Candidate> onlyCandidate(const SearchSpace &Space,
                                     const plan::Plan &Wanted, Decision &Made) {
  auto Only = makeBestScheduled(Space, Wanted, true);
  if (Only)
    return {std::move(*Only)};
  refuse(Made, toDiagnostic(Only.takeError()));
  return {};
}

/// Only ptxas can say what these do to the registers.
void addUncut(const SearchSpace &Space, std::vector<Candidate> &All) {
  std::vector<plan::Plan> Uncut = findUnrolled(Space.Known);
  if (Space.Limits.needsCopy() || Space.IsThorough)
    Uncut.emplace_back();
  if (Space.IsThorough)
    llvm::append_range(Uncut, findInlined(Space.Known));
  for (const plan::Plan &Each : Uncut)
    if (auto Whole = llvm::expectedToOptional(makeCandidate(Space, Each));
        Whole && !Whole->Parts.Stages.empty())
      All.push_back(std::move(*Whole));
}

/// The whole kernel under a cap, if it is only a little over a step in
/// occupancy. A deeper cap loses as often as it gains.
void addCapped(const SearchSpace &Space, std::vector<Candidate> &All) {
  constexpr double DeepestCap = 0.85;
  const Figures &Whole = Space.Model.measured();
  unsigned Cap = Space.Model.nextRegisterStep(Whole);
  if (Cap < DeepestCap * Whole.Registers || Whole.SpillStoreBytes > 0)
    return;
  auto Made = llvm::expectedToOptional(makeCandidate(Space, {}));
  if (!Made || !Made->Parts.isUncut())
    return;
  Made->Parts.Stages.front().RegisterCap = Cap;
  Made->IsVacuous = false;
  All.push_back(std::move(*Made));
}

/// Beyond the first few, those that lose by more than the model errs. Queues
/// stay, as their gain depends on the data.
void dropHopeless(const SearchSpace &Space, std::vector<Candidate> &Ranked) {
  constexpr size_t LeastMeasured = 2;
  constexpr double Hopeless = 1.7;
  size_t Rank = 0;
  llvm::erase_if(Ranked, [&](const Candidate &Each) {
    return ++Rank > LeastMeasured &&
           Each.Clocks > (Each.Parts.IsQueued ? 2 : 1) * Hopeless *
                             Space.Model.originalClocks();
  });
}

std::vector<Candidate> searchCandidates(const SearchSpace &Space,
                                        Decision &Made) {
  Shortlist Found = findCandidates(Space);
  std::vector<Candidate> &Best = Found.Candidates;
  if (Best.empty() && Found.Refusal)
    refuse(Made, *Found.Refusal);
  else if (Best.empty())
    Made.Reason = whyNoCut(Made);
  else if (Found.Refusal && Found.Refusal->Kind == Problem::Queue)
    Made.Missed = Found.Refusal;
  std::ranges::sort(Best, isBetter);
  // Where even the guess shows a loss, one candidate is enough to say why.
  bool IsHopeless = !Best.empty() && !Space.Limits.needsCopy() &&
                    Best.front().Clocks > Space.Model.originalClocks();
  Best.resize(std::min(Best.size(), Space.IsThorough ? MostMeasured
                                    : IsHopeless     ? 1
                                                     : MostCompiled));
  if (Space.IsThorough)
    dropHopeless(Space, Best);
  addUncut(Space, Best);
  return std::move(Best);
}

std::vector<Candidate> follow(const SearchSpace &Space,
                              const plan::StoredPlan &Entry,
                              const std::string &Path, Decision &Made,
                              Decisions &Out) {
  Made.IsAsked = true;
  auto Only = fromStored(Space, Entry.Shape, Entry.Places);
  if (Only) {
    Made.Followed = Entry;
    warnOfIdleSettings(Entry, Only->Parts, Made.In->Nvcc.settings(), Out);
    return {std::move(*Only)};
  }
  Diagnostic Misfit = toDiagnostic(Only.takeError());
  refuse(Made, {Misfit.Where, Problem::Plan,
                "the plan in " + displayPath(Path) + " does not fit '" +
                    Entry.Kernel + "': " + Misfit.Message,
                "correct it, or run `ksplit tune` again"});
  return {};
}

} // namespace

std::vector<Candidate> shortlist(const Selected &Kernel, const Wishes &Asked,
                                 const plan::PlanFile &Stored, Decision &Made,
                                 Decisions &Out) {
  if (Kernel.Kernel->IsSkipped) {
    Made.Reason = "it is marked 'ksplit: skip'";
    findStored(Stored, Asked, Made, Out);
    return {};
  }
  plan::Plan Wanted = Kernel.Asked;
  Rescue Needed = planRescue(*Made.Known, Made.model(), !Made.BlockIsAssumed,
                             Asked.Needs, Wanted);
  Made.Purposes = Needed.Purposes;
  Made.IsAsked |= Asked.Needs.SliceBlocks || Needed.Limits.Registers ||
                  Wanted.Cuts != Kernel.Asked.Cuts;
  if (Needed.Shortfall)
    (Needed.Shortfall->Kind == Problem::Slice && Made.Purposes.empty()
         ? Out.Errors
         : Out.Warnings)
        .push_back(*Needed.Shortfall);
  const plan::StoredPlan *Entry = findStored(Stored, Asked, Made, Out);
  if (Entry && Entry->Shape.Schedule == plan::StoredSchedule::Original)
    Made.Reason =
        "its plan in " + displayPath(Stored.Path) + " keeps the original";
  if (!Entry && !Made.IsAsked && !Asked.Force && Made.Purposes.empty())
    Made.Reason = whyLight(Made);
  if (!Made.Reason.empty() && Asked.Needs.SliceIterations)
    Made.Reason =
        (Needed.Shortfall ? Needed.Shortfall->Message
                          : "it has no loop that is long enough to slice") +
        ", and " + Made.Reason;
  if (!Made.Reason.empty())
    return {};
  if (auto Hazard = Kernel.Obstacle ? Kernel.Obstacle
                                    : analysis::findHazard(*Made.Known)) {
    refuse(Made, *Hazard);
    if (Entry)
      Out.Warnings.push_back(
          {Entry->Places.of(), Problem::Unfollowed,
           "'" + Entry->Kernel +
               "' cannot be split, so this entry is not followed",
           "take out the entry, or mend what the kernel's own warning names"});
    return {};
  }
  // With nothing to fall back on, no check may fail at launch.
  Made.Aliases = std::make_unique<analysis::Overlap>(
      *Made.Known, Kernel.Same,
      !Needed.Limits.HasNoFallback && Wanted.Moved.empty());
  SearchSpace Space = Made.space();
  Space.Limits = Needed.Limits;
  Space.IsThorough = Asked.Tunes;
  if (Entry)
    return follow(Space, *Entry, Stored.Path, Made, Out);
  if (Wanted == plan::Plan() && !Needed.Limits.BatchBlocks) {
    std::vector<Candidate> Found = searchCandidates(Space, Made);
    if (!Asked.Tunes && !Asked.Force && Made.Purposes.empty() &&
        !Made.BlockIsAssumed && Made.In->Nvcc.settings().hasRegisterCaps())
      addCapped(Space, Found);
    return Found;
  }
  std::vector<Candidate> All = onlyCandidate(Space, Wanted, Made);
  if (Asked.Tunes && !All.empty())
    addUncut(Space, All);
  return All;
}

} // namespace ksplit::search

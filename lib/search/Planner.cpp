#include "search/Planner.h"
#include "search/Assumed.h"
#include "search/Lookup.h"
#include "search/Thresholds.h"
#include "search/cost/Leanest.h"
#include "search/propose/Caps.h"
#include "search/propose/Dispatch.h"
#include "search/propose/Editing.h"
#include "search/propose/Halving.h"
#include "search/propose/Instances.h"
#include "search/propose/Options.h"
#include "search/propose/Shortlisting.h"
#include "search/propose/Teams.h"
#include "support/Progress.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

namespace ksplit::search {
using toolchain::Figures;

namespace {

/// Within the model's error of a gain, and so worth an adaptive wrapper's
/// while.
constexpr double PossibleGain = 0.8;

/// Drops the rolled loops that saved few registers, and notes the best.
void judgeUnrolling(Trial &Done) {
  constexpr double ClearSaving = 0.8;
  Decision &Verdict = *Done.For;
  const Figures &Whole = Verdict.Kernel->Compiled;
  llvm::erase_if(Done.Candidates, [&](const Candidate &Tried) {
    std::set<Location> Loops = Tried.Program->rolledLoops();
    if (Loops.empty() || Verdict.Asked.Followed)
      return false;
    const Figures &Rolled = Tried.Stages.front().Compiled;
    if (Rolled.Registers > ClearSaving * Whole.Registers ||
        Rolled.StackBytes > Whole.StackBytes)
      return true;
    if (!Tried.Plan.Limits.needsCopy() &&
        (!Verdict.Unrolled || Rolled.Registers < Verdict.Unrolled->second))
      Verdict.Unrolled = {*Loops.begin(), Rolled.Registers};
    return false;
  });
}

void judgeVariants(Trial &Done, bool WillBeTimed) {
  if (Done.For->Asked.Followed)
    return;
  adoptSample(*Done.For->Kernel, Done.Candidates);
  for (const Candidate &Tried : std::exchange(Done.Candidates, {}))
    if (Candidate Judged =
            withGainingChains(*Done.For->Kernel, Tried, WillBeTimed);
        llvm::none_of(Done.Candidates, [&](const Candidate &Other) {
          return Other.Plan == Judged.Plan;
        }))
      Done.Candidates.push_back(std::move(Judged));
  std::ranges::sort(Done.Candidates, isBetter);
}

/// Whether \p Split would be clearly faster if it moved what the whole does.
bool losesByTraffic(const CostModel &Model, Candidate Split) {
  // Only one variant runs in a launch.
  double Traffic = 0;
  for (const StageEstimate &Stage : Split.Stages)
    Traffic += Stage.Variant == 0 ? Stage.Runs * Stage.Work.MemoryBytes : 0;
  double Before = Split.Baselines.front().MemoryBytes;
  if (Traffic <= 1.3 * Before)
    return false;
  double Clocks = Split.clocksOf(0, Model);
  for (StageEstimate &Stage : Split.Stages)
    Stage.Work.MemoryBytes *= Before / Traffic;
  return Split.clocksOf(0, Model) < 0.95 * Clocks;
}

std::string whyNoGain(const Decision &Verdict, const Candidate &Best) {
  if (!Best.Program->rolledLoops().empty())
    return "no cut helps, and only a measurement can tell whether less "
           "unrolling does";
  if (Best.Program->isUncut())
    return llvm::formatv("no cut does better than a register cap, which is "
                         "predicted at {0:F2}x, short of a clear gain",
                         Verdict.predictedGain());
  const CostModel &Model = Verdict.model();
  unsigned Warps = Model.occupancy(Model.measured()).Warps;
  // Of the traffic, only the frame is known to the byte.
  auto Frame = Best.Program->Variants.front().FrameBytes;
  std::string Cause =
      "little of its time is spent in the parts that would be lighter";
  if (llvm::all_of(Best.Stages, [&](const StageEstimate &Stage) {
        return Model.occupancy(Stage.Compiled).Warps <= Warps;
      }))
    Cause = "no stage would have more warps resident than the whole has";
  else if (losesByTraffic(Model, Best))
    Cause = Frame ? llvm::formatv("the stages would move more memory than the "
                                  "whole, with a frame of {0} B a thread",
                                  Frame)
                        .str()
                  : "the stages would each load what the whole loads once";
  return llvm::formatv("the best split is predicted at {0:F2}x, short of the "
                       "{1:F2}x that is a clear gain: {2}",
                       Verdict.predictedGain(), Best.clearGain(Model), Cause);
}

/// Puts first the best that loses in no launch, if that is a clear gain too.
/// Returns why the first may lose, or nothing.
std::string preferSafe(const Subject &Kernel, std::vector<Candidate> &Ranked) {
  auto Gains = [&](const Candidate &Tried) {
    return !Tried.IsVacuous && Kernel.worstGain([&](const CostModel &Model) {
      return Tried.gainIn(Model);
    }) >= ClearGain;
  };
  Leanest First = predictLeanest(Kernel, Ranked.front(), 0);
  if (!First.loses())
    return "";
  if (auto Safe = llvm::find_if(
          llvm::drop_begin(Ranked),
          [&](const Candidate &Tried) {
            return Gains(Tried) && !predictLeanest(Kernel, Tried, 0).loses();
          });
      Safe != Ranked.end()) {
    std::rotate(Ranked.begin(), Safe, Safe + 1);
    return "";
  }
  return llvm::formatv(
      "the best split could run at {0:F2}x, as its frames cost the same {1}; "
      "`ksplit tune` can measure it",
      First.Gain,
      First.IdleLines.empty()
          ? "however little work its loops do"
          : llvm::formatv(
                "if the arguments switch off the arm{0} from line{0} {1:$[, ]}",
                First.IdleLines.size() == 1 ? "" : "s",
                llvm::iterator_range(First.IdleLines))
                .str());
}

/// A split that barely changes the kernel is still better than one that loses.
void preferLeastLoss(const CostModel &Model, std::vector<Candidate> &Ranked) {
  if (Ranked.front().Clocks <= Model.originalClocks())
    return;
  auto Fastest =
      std::ranges::min_element(Ranked, {}, [](const Candidate &Tried) {
        return Tried.Program->rolledLoops().empty() ? Tried.Clocks : HUGE_VAL;
      });
  std::rotate(Ranked.begin(), Fastest, Fastest + 1);
}

void warnOfSpills(const Decision &Verdict, Decisions &Out) {
  const Candidate &Best = *Verdict.Best;
  for (auto [Index, Stage, Estimate] :
       llvm::enumerate(Best.Program->stages(), Best.Stages))
    if (Best.Plan.Limits.Registers && Estimate.Compiled.SpillStoreBytes > 0)
      Out.Warnings.push_back(
          {Stage->From, Problem::Spill,
           llvm::formatv(
               "stage {0} of '{1}' spills {2} bytes to fit {3} registers",
               Index + 1, Verdict.kernel().DisplayName,
               Estimate.Compiled.SpillStoreBytes, Stage->Settings.Registers),
           "allow more with --max-registers; `ksplit report` shows what is "
           "live"});
}

void reportRefusal(Decision &Verdict, Diagnostic Shown, Decisions &Out) {
  Verdict.Reason = Shown.Message;
  const model::Kernel &Kernel = Verdict.kernel();
  if (Shown.Kind != Problem::Plan && !Kernel.Runs &&
      (Shown.Where.File != Kernel.Where.File ||
       Shown.Where.Line < Kernel.Where.Line ||
       Shown.Where.Line > Kernel.Body.LastLine))
    Shown.Message += " (in the kernel '" + Kernel.Name + "')";
  (Verdict.Asked.IsFromUser ? Out.Errors : Out.Warnings)
      .push_back(std::move(Shown));
}

void conclude(Trial &Done, const Wishes &Asked, Decisions &Out) {
  Decision &Verdict = *Done.For;
  if (Done.Candidates.empty()) {
    if (Verdict.Refusal)
      reportRefusal(Verdict, *Verdict.Refusal, Out);
    return;
  }
  Verdict.Refusal.reset();
  Verdict.Reason.clear();
  bool IsRescue = !Verdict.Asked.Purposes.empty();
  if (Asked.Tunes) {
    if (!IsRescue)
      Verdict.Contenders = std::move(Done.Candidates);
    return;
  }
  std::ranges::sort(Done.Candidates, isBetter);
  bool IsAskedFor = IsRescue || Verdict.Asked.IsFromUser || Asked.Force;
  if (!IsAskedFor)
    preferLeastLoss(Verdict.model(), Done.Candidates);
  std::string Risk =
      IsAskedFor ? "" : preferSafe(*Verdict.Kernel, Done.Candidates);
  Verdict.Best =
      std::make_unique<Candidate>(std::move(Done.Candidates.front()));
  Done.Candidates.erase(Done.Candidates.begin());
  Verdict.Contenders = std::move(Done.Candidates);
  const Candidate &Best = *Verdict.Best;
  if (Best.Missed)
    Verdict.Missed = Best.Missed;
  Verdict.IsAdaptive = Asked.IsAdaptive && !IsRescue &&
                       !Verdict.kernel().isOfLibrary() &&
                       !Best.Plan.Limits.HasNoFallback;
  double Gain = Verdict.predictedGain();
  bool IsClear = Gain >= Best.clearGain(Verdict.model());
  Verdict.Splits =
      IsAskedFor ||
      (IsClear && Best.Program->rolledLoops().empty() && Risk.empty()) ||
      (Verdict.IsAdaptive && Gain >= PossibleGain && !Best.IsVacuous);
  if (!Verdict.Splits) {
    Verdict.Reason = IsClear && !Risk.empty() ? Risk : whyNoGain(Verdict, Best);
    return;
  }
  warnOfSpills(Verdict, Out);
  setThresholds(Verdict, Asked.Force);
  if (!Verdict.Asked.Followed &&
      Best.Plan.LeastThreads == plan::NeverWorthwhile)
    Out.Warnings.push_back(
        {Verdict.kernel().Where, Problem::Slower,
         llvm::formatv("these cuts are predicted at {0:F2}x, so the wrapper of "
                       "'{1}' runs the original",
                       Gain, Verdict.kernel().DisplayName),
         "`ksplit validate` measures them, and --force runs them"});
}

bool isPlanned(const Selected &Choice, const plan::PlanFile &Stored) {
  return !Choice.Marked.empty() || !Choice.MarkedTeam.Loops.empty() ||
         llvm::any_of(Stored.Plans, [&](const plan::StoredPlan &Entry) {
           return Entry.Kernel == Choice.Kernel->DisplayName;
         });
}

llvm::Error compileUntuned(std::vector<Trial> &Trials, const Wishes &Asked) {
  std::map<Trial *, std::vector<Candidate>> Tuned;
  for (Trial &Next : Trials)
    if (const auto &Entry = Next.For->Asked.Followed;
        Asked.FollowsPlanAlone && Entry && Entry->Measured &&
        !Entry->Fingerprint.empty())
      Tuned[&Next] = std::exchange(Next.Candidates, {});
  llvm::Error Failure = compileAll(Trials, Asked.Jobs);
  for (auto &[Next, Candidates] : Tuned)
    Next->Candidates = std::move(Candidates);
  return Failure;
}

/// Replaces the kernels of \p Out, and adds to its messages.
llvm::Error decideEach(llvm::ArrayRef<Selected> Kernels,
                       llvm::ArrayRef<std::optional<plan::NamedPlan>> Models,
                       const Wishes &Asked, const plan::PlanFile &Stored,
                       Decisions &Out) {
  Out.Kernels.clear();
  Out.Kernels.resize(Kernels.size());
  std::vector<Trial> Trials(Kernels.size());
  std::deque<Decisions> Messages(Kernels.size());
  withProgress(
      "kernels searched", Kernels.size(), Asked.Jobs, [&](size_t Index) {
        Decision &Verdict = Out.Kernels[Index];
        Verdict.Kernel = std::make_unique<const Subject>(Kernels[Index]);
        Trials[Index] = {&Verdict,
                         shortlist(Asked, Stored, Verdict, Messages[Index],
                                   Models[Index] ? &*Models[Index] : nullptr)};
      });
  for (const Decisions &Own : Messages) {
    llvm::append_range(Out.Warnings, Own.Warnings);
    llvm::append_range(Out.Errors, Own.Errors);
  }
  if (llvm::Error Failure = compileUntuned(Trials, Asked))
    return Failure;
  // What a search that was broken off has found, or missed, says nothing.
  if (hasPassed(Asked.Deadline))
    return failForTime();
  for (Trial &Done : Trials)
    judgeVariants(Done, Asked.Tunes);
  if (!Asked.Tunes)
    llvm::for_each(Trials, judgeUnrolling);
  if (llvm::Error Failure = tryCaps(Trials, Asked))
    return Failure;
  for (Trial &Done : Trials)
    conclude(Done, Asked, Out);
  if (llvm::Error Failure = halveLoneBlocks(Out.Kernels, Asked))
    return Failure;
  if (llvm::Error Failure = tryEdits(Out.Kernels, Asked, Stored))
    return Failure;
  if (llvm::Error Failure = addAssumed(Asked, Out))
    return Failure;
  if (llvm::Error Failure = tryTeams(Asked, Stored, Out))
    return Failure;
  if (hasPassed(Asked.Deadline))
    return failForTime();
  return llvm::Error::success();
}

} // namespace

llvm::Expected<Decisions> decide(const std::deque<Source> &Sources,
                                 const Wishes &Asked,
                                 const plan::PlanFile &Stored) {
  Decisions Out;
  for (const Source &File : Sources)
    llvm::append_range(Out.Warnings, File.Read.Warnings);
  warnOfStrays(Stored, Sources, Asked.Root, Out);
  std::vector<Selected> Kernels = selectKernels(Sources, Asked, Out);
  if (Asked.FollowsPlanAlone)
    std::erase_if(Kernels, [&](const Selected &Choice) {
      return !isPlanned(Choice, Stored);
    });
  std::vector<size_t> Leaders = findLeaders(Kernels, Asked, Stored);
  std::deque<Decision> All(Kernels.size());
  for (bool TakesLeaders : {true, false}) {
    std::vector<size_t> Places;
    std::vector<Selected> Searched;
    std::vector<std::optional<plan::NamedPlan>> Models;
    for (auto [Index, Leader] : llvm::enumerate(Leaders)) {
      if ((Leader == Index) != TakesLeaders)
        continue;
      if (!TakesLeaders && !All[Leader].Splits) {
        All[Index].Kernel = std::make_unique<const Subject>(Kernels[Index]);
        All[Index].Reason = "it was not searched, as '" +
                            All[Leader].kernel().DisplayName +
                            "' has the same occupancy and is left alone; "
                            "--kernel searches it by itself";
        continue;
      }
      Places.push_back(Index);
      Searched.push_back(Kernels[Index]);
      Models.push_back(TakesLeaders ? std::nullopt : planToShare(All[Leader]));
    }
    if (!TakesLeaders && Searched.empty())
      break;
    if (llvm::Error Failure = decideEach(Searched, Models, Asked, Stored, Out))
      return Failure;
    for (auto [Place, Verdict] : llvm::zip_equal(Places, Out.Kernels))
      All[Place] = std::move(Verdict);
  }
  Out.Kernels = std::move(All);
  return Out;
}

} // namespace ksplit::search

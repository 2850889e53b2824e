#include "search/propose/Editing.h"
#include "model/Excerpt.h"
#include "program/edits/Excerpts.h"
#include "program/edits/StaticTables.h"
#include "search/Lookup.h"
#include "search/Thresholds.h"
#include "search/cost/Trials.h"
#include "search/propose/Experiments.h"
#include "search/propose/Freeing.h"
#include "support/Process.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::search {
using toolchain::Figures;

namespace {

using EditSettings = plan::BasicSettings<plan::StatementIds>;

/// A plan, cuts or limits of the user's are followed as they are.
bool mayEdit(const Decision &Verdict, const Wishes &Asked,
             const plan::PlanFile &Stored) {
  const Subject &Kernel = *Verdict.Kernel;
  if (hasPassed(Asked.Deadline) ||
      (usageOf(Asked, Kernel) && !whyNotTuned(Asked, Verdict).empty()))
    return false;
  Decisions Unheard;
  return (Kernel.Compiled.StackBytes > 0 ||
          !Kernel.kernel().Excerpts.empty()) &&
         !Kernel.kernel().IsSkipped && !Kernel.Obstacle &&
         !Verdict.Asked.IsFromUser && Verdict.Asked.Purposes.empty() &&
         !findStored(Stored, Asked, Verdict, Unheard) &&
         !Kernel.Analysis->hazard();
}

void noteMissed(Decision &Verdict, std::optional<Diagnostic> Why) {
  if (!Verdict.Missed)
    Verdict.Missed = std::move(Why);
}

/// The whole kernel with each edit that frees the stack, and with both. Where
/// callees can be copied in, also with them alone and with all.
std::vector<Candidate> proposeEdits(Decision &Verdict) {
  const Subject &Kernel = *Verdict.Kernel;
  bool HasStack = Kernel.Compiled.StackBytes > 0;
  EditSettings Static;
  for (auto [Index, Local] :
       llvm::enumerate(HasStack ? llvm::ArrayRef(Kernel.kernel().Tables)
                                : llvm::ArrayRef<model::Table>()))
    if (auto Why = program::whyNotStatic(*Kernel.Analysis, Index))
      noteMissed(Verdict, Why);
    else
      Static.StaticTables.push_back(Local.Name);
  std::optional<Diagnostic> Refusal;
  EditSettings Unrolled;
  if (HasStack)
    Unrolled.Unrolled =
        findFreeingLoops(*Kernel.Analysis, Kernel.Compiled.StackBytes, Refusal);
  EditSettings Both = Unrolled;
  Both.StaticTables = Static.StaticTables;
  EditSettings Copied;
  for (const std::string &Name : program::importedNames(Kernel.kernel()))
    if (!program::findCopyObstacle(*Kernel.Analysis, Name))
      Copied.Copied.push_back(Name);
  EditSettings Every = Both;
  Every.Copied = Copied.Copied;
  std::vector<EditSettings> Tried;
  for (const EditSettings &Settings : {Static, Unrolled, Both, Copied, Every})
    if (!llvm::is_contained(Tried, Settings))
      Tried.push_back(Settings);
  std::vector<Candidate> All;
  for (const EditSettings &Settings : Tried) {
    if (!Settings.hasEdits())
      continue;
    if (auto Whole = makeCandidate(Kernel, {{{.Settings = Settings}}}); !Whole)
      Refusal = toDiagnostic(Whole.takeError());
    else if (!Whole->Stages.empty())
      All.push_back(std::move(*Whole));
  }
  // The compiler may have unrolled those loops itself.
  if (Refusal && Static.hasEdits() && All.empty())
    noteMissed(Verdict, Refusal);
  return All;
}

bool copies(const Candidate &Edited) {
  return !Edited.Program->edits().Excerpts.empty();
}

/// An edit that does not compile is no fault of the kernel's.
llvm::Error compileQuietly(std::vector<Trial> &Trials, const Wishes &Asked) {
  auto Failures = compileAside(Trials, Asked.Jobs);
  if (!Failures)
    return Failures.takeError();
  // Verification can say what a copy lacks in the kernel's file.
  for (auto [Done, Failed] : llvm::zip_equal(Trials, *Failures))
    if (Failed.Rejected && copies(*Failed.Rejected))
      Done.For->RejectedCopy = std::move(Failed.Rejected);
  return llvm::Error::success();
}

/// \p Block is that of the stage, or zero for the user's.
bool costsNothing(const Subject &Kernel, unsigned Block, const Figures &Before,
                  const Figures &After) {
  constexpr unsigned InstructionCacheBytes = 128 * 1024;
  auto WarpsGained = [&](const CostModel &Model) {
    CostModel Own = Model.forStage(Block);
    return static_cast<double>(Own.occupancy(After).Warps) -
           Own.occupancy(Before).Warps;
  };
  return After.StackBytes <= Before.StackBytes &&
         After.SpillStoreBytes <= Before.SpillStoreBytes &&
         After.CodeBytes <= std::max(Before.CodeBytes, InstructionCacheBytes) &&
         Kernel.worstGain(WarpsGained) >= 0;
}

const Figures &figuresOf(const Candidate &Whole) {
  return Whole.Stages.front().Compiled;
}

bool freesStack(const Subject &Kernel, const Candidate &Whole) {
  constexpr unsigned LeastBytes = 32;
  unsigned Before = Kernel.Compiled.StackBytes;
  return figuresOf(Whole).StackBytes + std::max(LeastBytes, Before / 4) <=
         Before;
}

/// A call keeps to a convention, which takes registers and stack that inlined
/// code does without.
bool showsInlining(const Subject &Kernel, const Candidate &Whole) {
  return copies(Whole) &&
         (figuresOf(Whole).StackBytes < Kernel.Compiled.StackBytes ||
          figuresOf(Whole).Registers < Kernel.Compiled.Registers);
}

/// Only a measurement can tell whether it gains more than it loses.
bool addsCalls(const Subject &Kernel, const Candidate &Whole) {
  return llvm::any_of(Whole.Program->edits().Excerpts, [&](unsigned Index) {
    return Kernel.kernel().Excerpts[Index]->LeavesCalleeBehind;
  });
}

/// Of those with a clear gain, the one with the least stack and then with
/// copies, but with the fewest other edits.
Candidate *bestEdit(Trial &Done) {
  const Subject &Kernel = *Done.For->Kernel;
  auto RankOf = [](const Candidate &Whole) {
    const EditSettings &Settings = Whole.Plan.Variants.front().Settings;
    return std::tuple(figuresOf(Whole).StackBytes, !copies(Whole),
                      Settings.Unrolled.size(), Settings.StaticTables.size());
  };
  Candidate *Best = nullptr;
  const Candidate *Costly = nullptr;
  for (Candidate &Whole : Done.Candidates) {
    if (addsCalls(Kernel, Whole) ||
        (!freesStack(Kernel, Whole) && !showsInlining(Kernel, Whole)))
      continue;
    if (!costsNothing(Kernel, 0, Kernel.Compiled, figuresOf(Whole)))
      Costly = copies(Whole) ? Costly : &Whole;
    else if (!Best || RankOf(Whole) < RankOf(*Best))
      Best = &Whole;
  }
  if (Costly && !Best)
    noteMissed(
        *Done.For,
        Diagnostic{
            Kernel.kernel().Where, Problem::Stack,
            llvm::formatv(
                "{0} would leave {1} B of stack, but take {2} registers and "
                "{3} B of code; `ksplit tune` measures that",
                Costly->Program->edits().Unrolled.empty() ? "static tables"
                                                          : "unrolling",
                figuresOf(*Costly).StackBytes, figuresOf(*Costly).Registers,
                figuresOf(*Costly).CodeBytes),
            ""});
  return Best;
}

void takeAlone(Decision &Verdict, const Candidate &Whole, const Wishes &Asked) {
  if (Verdict.Best)
    Verdict.Contenders.insert(Verdict.Contenders.begin(),
                              std::move(*Verdict.Best));
  Verdict.Best = std::make_unique<Candidate>(Whole);
  Verdict.Splits = true;
  Verdict.IsAdaptive = Asked.IsAdaptive && !Verdict.kernel().isOfLibrary();
  Verdict.Reason.clear();
  Verdict.Refusal.reset();
  setThresholds(Verdict, Asked.Force);
}

/// The kernel's split with the edits of \p Whole, or else with no unrolling.
std::vector<Candidate> joinedWithSplit(const Decision &Verdict,
                                       const Candidate &Whole) {
  const EditSettings &All = Whole.Plan.Variants.front().Settings;
  for (const EditSettings &Edits :
       {All, {.StaticTables = All.StaticTables, .Copied = All.Copied}}) {
    if (!Edits.hasEdits())
      continue;
    plan::Plan Plan = Verdict.Best->Plan;
    for (plan::Variant &Planned : Plan.Variants) {
      Planned.Settings.StaticTables = Edits.StaticTables;
      Planned.Settings.Unrolled = Edits.Unrolled;
      Planned.Settings.Copied = Edits.Copied;
    }
    if (auto Joined = llvm::expectedToOptional(
            makeCandidate(*Verdict.Kernel, std::move(Plan))))
      return {std::move(*Joined)};
  }
  return {};
}

void takeIfNoWorse(Decision &Verdict, Candidate Joined) {
  const Candidate &Plain = *Verdict.Best;
  for (auto [Settings, Before, After] :
       llvm::zip(Plain.Plan.stageSettings(), Plain.Stages, Joined.Stages))
    if (!costsNothing(*Verdict.Kernel, Settings.Block, Before.Compiled,
                      After.Compiled))
      return;
  Verdict.refineBest(std::move(Joined));
}

} // namespace

llvm::Error tryEdits(std::deque<Decision> &Kernels, const Wishes &Asked,
                     const plan::PlanFile &Stored) {
  std::vector<Trial> Trials(Kernels.size());
  inParallel(Kernels.size(), Asked.Jobs, [&](size_t Index) {
    Decision &Verdict = Kernels[Index];
    Trials[Index] = {&Verdict, mayEdit(Verdict, Asked, Stored)
                                   ? proposeEdits(Verdict)
                                   : std::vector<Candidate>()};
  });
  llvm::erase_if(Trials,
                 [](const Trial &Next) { return Next.Candidates.empty(); });
  if (llvm::Error Failure = compileQuietly(Trials, Asked))
    return Failure;
  std::vector<Trial> Joined;
  for (Trial &Done : Trials) {
    Decision &Verdict = *Done.For;
    if (Asked.Tunes) {
      for (Candidate &Whole : Done.Candidates)
        if (copies(Whole) ||
            figuresOf(Whole).StackBytes < Verdict.Kernel->Compiled.StackBytes)
          Verdict.Contenders.push_back(std::move(Whole));
    } else if (const Candidate *Whole = bestEdit(Done)) {
      if (Verdict.Splits &&
          (Asked.Force || Verdict.predictedGain() >= ClearGain))
        Joined.push_back({&Verdict, joinedWithSplit(Verdict, *Whole)});
      else
        takeAlone(Verdict, *Whole, Asked);
    }
  }
  if (llvm::Error Failure = compileQuietly(Joined, Asked))
    return Failure;
  for (Trial &Done : Joined)
    if (!Done.Candidates.empty())
      takeIfNoWorse(*Done.For, std::move(Done.Candidates.front()));
  return llvm::Error::success();
}

} // namespace ksplit::search

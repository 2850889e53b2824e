#include "search/Planner.h"
#include "search/Lookup.h"
#include "search/cost/Probes.h"
#include "search/propose/Shortlisting.h"
#include "support/Log.h"
#include "support/Progress.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

namespace ksplit::search {
using namespace toolchain;

namespace {

/// A smaller predicted gain is within the model's error.
constexpr double ClearGain = 1.25;
constexpr double ClearLoss = 0.97;
/// Within the model's error of a gain, and so worth an adaptive wrapper's
/// while.
constexpr double PossibleGain = 0.8;
constexpr unsigned UsualBlockThreads = 256;

/// A decision in the making.
struct Trial {
  Decision *For;
  std::vector<Candidate> Candidates;
};

void describe(const Selected &Kernel, Decision &Made) {
  Made.In = Kernel.In;
  Made.Known = std::make_unique<analysis::Facts>(Kernel.Kernel);
  Made.Compiled = Kernel.Compiled;
  Made.BlockIsAssumed = Kernel.BlockThreads == 0;
  Made.BlockThreads = Kernel.BlockThreads          ? Kernel.BlockThreads
                      : Kernel.Kernel->MostThreads ? Kernel.Kernel->MostThreads
                                                   : UsualBlockThreads;
  Made.Model = std::make_unique<CostModel>(
      architectureNamed(Kernel.In->Nvcc.settings().Architecture),
      Made.BlockThreads, profileOf(*Made.Known, Made.Known->effects()),
      Made.Compiled);
  Made.Weight = findWeight(*Made.Known);
  Made.Marked = Kernel.Asked;
  Made.SmallestBlock = Kernel.SmallestBlock;
  Made.SmallestGrid = Kernel.SmallestGrid;
  Made.IsAsked = !Kernel.Asked.Cuts.empty() && !Kernel.Kernel->IsSkipped;
}

/// Drops the rolled loops that saved few registers, and notes the best.
void judgeUnrolling(Trial &Done) {
  constexpr double ClearSaving = 0.8;
  Decision &Made = *Done.For;
  llvm::erase_if(Done.Candidates, [&](const Candidate &Each) {
    if (Each.Parts.Rolled.empty() || Made.Followed)
      return false;
    const Figures &Rolled = Each.Compiled.front();
    if (Rolled.Registers > ClearSaving * Made.Compiled.Registers ||
        Rolled.StackBytes > Made.Compiled.StackBytes)
      return true;
    if (!Each.Parts.Limits.needsCopy() &&
        (!Made.Unrolled || Rolled.Registers < Made.Unrolled->second))
      Made.Unrolled = {*Each.Parts.Rolled.begin(), Rolled.Registers};
    return false;
  });
}

void logCandidate(const Decision &Made, const Candidate &Each,
                  llvm::ArrayRef<Figures> Guessed) {
  const CostModel &Model = Made.model();
  std::string Text = llvm::formatv(
      "{0}: predicted {1:F2}x on {3:F0} clocks and {4} B of code, carries {2} "
      "bytes",
      Made.kernel().DisplayName, Model.originalClocks() / Each.Clocks,
      Each.Parts.FrameBytes, Model.originalClocks(), Made.Compiled.CodeBytes);
  for (auto [Part, Work, Guess, Compiled] :
       llvm::zip(Each.Parts.Stages, Each.Profiles, Guessed, Each.Compiled))
    Text += llvm::formatv(
        "\n  line {0}, {1} outputs: {2} registers (guessed "
        "{3}), {4} B spilled, {5:F0} instructions in {8} B, "
        "{6:F0} B of memory, {7:F0} clocks",
        Part.From.Line, Part.OutputLines.size(), Compiled.Registers,
        Guess.Registers, Compiled.SpillStoreBytes, Work.Cost.Instructions,
        Work.MemoryBytes, Model.clocks(Work, Compiled), Compiled.CodeBytes);
  logDetail(Text);
}

/// Replaces the guesses by ptxas's figures, and drops what does not compile.
llvm::Error compileAll(std::vector<Trial> &Trials, unsigned Jobs) {
  std::vector<ProbeJob> Probes;
  for (Trial &Each : Trials)
    llvm::erase_if(Each.Candidates, [&](const Candidate &Tried) {
      auto Code = emit::makeProbe(Each.For->split(Tried));
      if (Code)
        Probes.push_back({Each.For->In, std::move(*Code)});
      else if (Diagnostic Why = toDiagnostic(Code.takeError());
               !Each.For->Refusal)
        Each.For->Refusal = Why;
      return !Code;
    });
  if (llvm::Error Failure = runProbes(Probes, Jobs))
    return Failure;

  auto Probe = Probes.begin();
  for (Trial &Each : Trials) {
    for (Candidate &Tried : Each.Candidates) {
      std::swap(Tried.Compiled, Probe->Compiled);
      Tried.predict(Each.For->model());
      logCandidate(*Each.For, Tried, Probe->Compiled);
      if (Tried.Compiled.empty() && !Each.For->Refusal)
        Each.For->Refusal = {Each.For->kernel().Where, Problem::Stage,
                             "its stages do not compile: " + Probe->Error,
                             "move the cut; --verbose shows the code"};
      if (Tried.Compiled.empty() && !Each.For->Rejected)
        Each.For->Rejected = Tried;
      ++Probe;
    }
    llvm::erase_if(Each.Candidates, [](const Candidate &Tried) {
      return Tried.Compiled.empty();
    });
    std::ranges::sort(Each.Candidates, isBetter);
  }
  return llvm::Error::success();
}

/// Caps each stage that is a little over a step in occupancy.
std::optional<Candidate> withCaps(const Decision &Made,
                                  const Candidate &Plain) {
  constexpr double DeepestCap = 0.75;
  // Where the steps are depends on the block.
  if (!Made.In->Nvcc.settings().hasRegisterCaps() || Made.BlockIsAssumed)
    return std::nullopt;
  Candidate Capped = Plain;
  bool Differs = false;
  for (auto [Part, Work, Compiled] :
       llvm::zip(Capped.Parts.Stages, Capped.Profiles, Capped.Compiled)) {
    Figures Hoped = Compiled;
    Hoped.Registers =
        Made.model().forStage(Part.BlockThreads).nextRegisterStep(Compiled);
    if (Hoped.Registers >= DeepestCap * Compiled.Registers &&
        Compiled.SpillStoreBytes == 0 &&
        Made.model().clocks(Work, Hoped) <
            0.9 * Made.model().clocks(Work, Compiled)) {
      Part.RegisterCap = Hoped.Registers;
      Differs = true;
    }
  }
  return Differs ? std::optional(std::move(Capped)) : std::nullopt;
}

/// Keeps the caps that pay, stage by stage.
void takeCaps(const CostModel &Model, const Candidate &Capped,
              Candidate &Plain) {
  for (size_t Index = 0; Index < Plain.Compiled.size(); ++Index)
    if (const Profile &Work = Plain.Profiles[Index];
        Model.clocks(Work, Capped.Compiled[Index]) <
        0.92 * Model.clocks(Work, Plain.Compiled[Index])) {
      Plain.Compiled[Index] = Capped.Compiled[Index];
      Plain.Parts.Stages[Index].RegisterCap =
          Capped.Parts.Stages[Index].RegisterCap;
    }
  Plain.predict(Model);
}

llvm::Error tryCaps(std::vector<Trial> &Trials, const Wishes &Asked) {
  constexpr size_t MostCapped = 3;
  std::vector<Trial> Capped;
  std::vector<Candidate *> Plain;
  for (Trial &Each : Trials)
    for (Candidate &Tried :
         llvm::MutableArrayRef(Each.Candidates).take_front(MostCapped)) {
      // A cap is for a split that gains already; alone it is too risky
      // unmeasured.
      bool Gains = Tried.Clocks < Each.For->model().originalClocks();
      if ((!Gains && !Asked.Force) || !Each.For->Purposes.empty() ||
          Each.For->Followed || Asked.Tunes || Tried.Parts.isUncut())
        continue;
      if (std::optional<Candidate> Made = withCaps(*Each.For, Tried)) {
        Capped.push_back({Each.For, {std::move(*Made)}});
        Plain.push_back(&Tried);
      }
    }
  if (llvm::Error Failure = compileAll(Capped, Asked.Jobs))
    return Failure;
  for (auto [Each, Tried] : llvm::zip(Capped, Plain))
    if (!Each.Candidates.empty())
      takeCaps(Each.For->model(), Each.Candidates.front(), *Tried);
  return llvm::Error::success();
}

std::string whyNoGain(const Decision &Made, const Candidate &Best) {
  if (!Best.Parts.Rolled.empty())
    return "no cut helps, and only a measurement can tell whether less "
           "unrolling does";
  if (Best.Parts.isUncut())
    return llvm::formatv("no cut does better than a register cap, which is "
                         "predicted at {0:F2}x, short of a clear gain",
                         Made.predictedGain());
  const CostModel &Model = Made.model();
  unsigned Warps = Model.occupancy(Made.Compiled).Warps;
  double Traffic = 0;
  for (auto [Each, Runs] : llvm::zip(Best.Profiles, Best.Runs))
    Traffic += Runs * Each.MemoryBytes;
  double Before = Model.whole().MemoryBytes;
  std::string Cause =
      "little of its time is spent in the parts that would be lighter";
  if (llvm::all_of(Best.Compiled, [&](const Figures &Each) {
        return Model.occupancy(Each).Warps <= Warps;
      }))
    Cause = "no stage would have more warps resident than the whole has";
  else if (Traffic > 1.3 * Before)
    Cause = llvm::formatv("the stages would lose reuse, and move {0:F0} bytes "
                          "a thread where it moves {1:F0}",
                          Traffic, Before);
  return llvm::formatv("the best split is predicted at {0:F2}x, short of the "
                       "{1:F2}x that is a clear gain: {2}",
                       Made.predictedGain(), ClearGain, Cause);
}

void warnOfSpills(const Decision &Made, Decisions &Out) {
  for (auto [Index, Part, Compiled] :
       llvm::enumerate(Made.Best->Parts.Stages, Made.Best->Compiled))
    if (Made.Best->Parts.Limits.Registers && Compiled.SpillStoreBytes > 0)
      Out.Warnings.push_back(
          {Part.From, Problem::Spill,
           llvm::formatv(
               "stage {0} of '{1}' spills {2} bytes to fit {3} registers",
               Index + 1, Made.kernel().DisplayName, Compiled.SpillStoreBytes,
               Part.RegisterCap),
           "allow more with --max-registers; `ksplit report` shows what is "
           "live"});
}

void conclude(Trial &Done, const Wishes &Asked, Decisions &Out) {
  Decision &Made = *Done.For;
  if (Done.Candidates.empty()) {
    if (Made.Refusal) {
      Made.Reason = Made.Refusal->Message;
      Diagnostic Shown = *Made.Refusal;
      const Location &Start = Made.kernel().Where;
      if (Shown.Kind != Problem::Plan &&
          (Shown.Where.File != Start.File || Shown.Where.Line < Start.Line ||
           Shown.Where.Line > Made.kernel().Body.LastLine))
        Shown.Message += " (in the kernel '" + Made.kernel().Name + "')";
      (Made.IsAsked ? Out.Errors : Out.Warnings).push_back(Shown);
    }
    return;
  }
  Made.Refusal.reset();
  Made.Reason.clear();
  if (Asked.Tunes) {
    if (Made.Purposes.empty())
      Made.Contenders = std::move(Done.Candidates);
    return;
  }
  std::ranges::sort(Done.Candidates, isBetter);
  Made.Best = std::make_unique<Candidate>(std::move(Done.Candidates.front()));
  Done.Candidates.erase(Done.Candidates.begin());
  Made.Contenders = std::move(Done.Candidates);
  const Candidate &Best = *Made.Best;
  if (Best.Missed)
    Made.Missed = Best.Missed;
  Made.IsAdaptive = Asked.IsAdaptive && Made.Purposes.empty();
  Made.Splits =
      !Made.Purposes.empty() || Made.IsAsked || Asked.Force ||
      (Made.predictedGain() >= ClearGain && Best.Parts.Rolled.empty()) ||
      (Made.IsAdaptive && Made.predictedGain() >= PossibleGain &&
       !Best.IsVacuous);
  if (!Made.Splits) {
    Made.Reason = whyNoGain(Made, Best);
    return;
  }
  warnOfSpills(Made, Out);
  setThreshold(Made, Asked.Force);
  if (Made.Followed || Made.LeastThreads != NeverWorthwhile)
    return;
  Out.Warnings.push_back(
      {Made.kernel().Where, Problem::Slower,
       llvm::formatv("these cuts are predicted at {0:F2}x, so the wrapper of "
                     "'{1}' runs the original",
                     Made.predictedGain(), Made.kernel().DisplayName),
       "`ksplit validate` measures them, and --force runs them"});
}

} // namespace

double Decision::predictedGain() const {
  double Gain = Best ? model().originalClocks() / Best->Clocks : 1;
  if (Best && BlockIsAssumed)
    for (unsigned Threads : {128, 192}) {
      CostModel Other = model().withBlock(std::min(Threads, BlockThreads));
      Gain = std::min(Gain, Other.originalClocks() / Best->clocksIn(Other));
    }
  return std::isfinite(Gain) ? Gain : 1;
}

emit::SplitKernel Decision::split(const Candidate &Chosen) const {
  unsigned Number = 0;
  llvm::StringRef(In->Nvcc.settings().VirtualArchitecture)
      .consumeInteger(10, Number);
  return {Known.get(), &Chosen.Parts, Number * 10, LeastThreads, IsAdaptive};
}

llvm::Expected<Decisions> decide(const std::deque<Source> &Sources,
                                 const Wishes &Asked,
                                 const plan::PlanFile &Stored) {
  Decisions Out;
  for (const Source &Each : Sources)
    llvm::append_range(Out.Warnings, Each.Read.Warnings);
  warnOfStrays(Stored, Sources, Asked.Root, Out);
  std::vector<Selected> Kernels = selectKernels(Sources, Asked, Out);
  Out.Kernels.resize(Kernels.size());
  std::vector<Trial> Trials(Kernels.size());
  std::deque<Decisions> Messages(Kernels.size());
  withProgress(
      "kernels searched", Kernels.size(), Asked.Jobs, [&](size_t Index) {
        Decision &Made = Out.Kernels[Index];
        describe(Kernels[Index], Made);
        Trials[Index] = {&Made, shortlist(Kernels[Index], Asked, Stored, Made,
                                          Messages[Index])};
      });
  for (const Decisions &Each : Messages) {
    llvm::append_range(Out.Warnings, Each.Warnings);
    llvm::append_range(Out.Errors, Each.Errors);
  }
  if (llvm::Error Failure = compileAll(Trials, Asked.Jobs))
    return Failure;
  if (!Asked.Tunes)
    llvm::for_each(Trials, judgeUnrolling);
  if (llvm::Error Failure = tryCaps(Trials, Asked))
    return Failure;
  for (Trial &Each : Trials)
    conclude(Each, Asked, Out);
  return Out;
}

llvm::Expected<Candidate> tryPlan(Decision &Made, const plan::Plan &Wanted) {
  SearchSpace Space = Made.space();
  Space.Limits = Made.Best->Parts.Limits;
  auto Only = makeBestScheduled(Space, Wanted, true);
  if (!Only)
    return Only;
  std::vector<Trial> Alone = {{&Made, {std::move(*Only)}}};
  if (llvm::Error Failure = compileAll(Alone, 1))
    return Failure;
  if (std::optional<Diagnostic> Refusal = std::exchange(Made.Refusal, {}))
    return fail(*Refusal);
  return std::move(Alone.front().Candidates.front());
}

void setThreshold(Decision &Made, bool Force) {
  const Candidate &Best = *Made.Best;
  if (Force || !Made.Purposes.empty()) {
    Made.LeastThreads = 0;
  } else if (Made.Followed) {
    Made.LeastThreads = Made.Followed->LeastThreads;
  } else if (Made.IsAdaptive) {
    Made.LeastThreads = Made.model().leastThreads(
        std::min(Best.Clocks, Made.model().originalClocks() / ClearGain),
        Best.launches());
  } else if (Made.predictedGain() < ClearLoss) {
    Made.LeastThreads = NeverWorthwhile;
  } else {
    // The arm that runs may be so short that the wrapper's own time shows, and
    // queues cost their launches also when all threads take one arm.
    unsigned Caution = Best.Parts.IsQueued || Best.Parts.IsDecidedOnDevice ? 8
                       : Best.Parts.isDispatch()                           ? 2
                                                                           : 1;
    Made.LeastThreads =
        Caution * Made.model().leastThreads(Best.Clocks, Best.launches());
  }
}

} // namespace ksplit::search

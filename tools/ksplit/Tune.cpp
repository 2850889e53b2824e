#include "Subcommands.h"
#include "driver/Profiling.h"
#include "driver/TuningRounds.h"
#include "present/Standings.h"
#include "search/StoredPlans.h"

namespace ksplit::tool {

static std::optional<double> shareOf(const Planned &Plans,
                                     const search::Decision &Verdict) {
  const std::string &Name = Verdict.kernel().DisplayName;
  return Plans.Seen && Plans.Seen->contains(Name) ? Plans.Seen->at(Name).Share
                                                  : std::nullopt;
}

static void printJson(std::optional<double> Gain, llvm::json::Array Kernels) {
  llvm::outs() << llvm::formatv(
      "{0:2}\n",
      llvm::json::Value(llvm::json::Object{
          {"version", 1}, {"speedUp", Gain}, {"kernels", std::move(Kernels)}}));
}

static void printResults(const Planned &Plans, const TuningRounds &All,
                         const Options &Invocation) {
  llvm::json::Array Kernels;
  for (const search::Decision &Verdict : Plans.Outcome.Kernels)
    if (Verdict.Contenders.empty() && Invocation.Output == Format::Text)
      llvm::outs() << Verdict.kernel().DisplayName << ": not tuned: "
                   << (Verdict.Asked.Purposes.empty()
                           ? Verdict.Reason
                           : "it cannot run as it is")
                   << "\n";
  // Of the kernels' time, what the chosen plans save.
  std::optional<double> Saved;
  for (const auto &[Verdict, Choices] : All.Kernels) {
    std::optional<double> Share = shareOf(Plans, Verdict);
    if (const search::Entrant *Winner = Choices.choice(); Share)
      Saved =
          Saved.value_or(0) + (Winner ? *Share * (1 - 1 / Winner->gain()) : 0);
    plan::StoredPlan Entry =
        search::entryFor(*Verdict.Kernel, Invocation.Asked.Root);
    if (Invocation.Output == Format::Json)
      Kernels.push_back(present::toJson(Entry, Choices, Share));
    else
      present::printStandings(llvm::outs(), Entry, Choices, Share);
  }
  std::optional<double> Gain;
  if (Saved)
    Gain = 1 / (1 - *Saved);
  if (Gain && Invocation.Output == Format::Text)
    llvm::outs() << llvm::formatv("all of the program's kernels: {0:F2}x\n",
                                  *Gain);
  if (Invocation.Output == Format::Json)
    printJson(Gain, std::move(Kernels));
}

static void warnOfTime() {
  print(llvm::errs(), Severity::Warning,
        {{},
         Problem::Budget,
         "the time ran out, so not all was measured",
         "allow more with --budget, or name fewer kernels with --kernel"});
}

int tune(const Options &Invocation) {
  if (!mayRunProgram(Invocation))
    print(llvm::errs(), Severity::Warning,
          {{},
           Problem::Unmeasured,
           "there is no GPU, so the candidates are only compiled",
           "--steps builds them here, for another machine to run"});
  auto Plans = planKernels(Invocation);
  if (!Plans) {
    Diagnostic Why = toDiagnostic(Plans.takeError());
    if (Why.Kind != Problem::Budget)
      return failWith(fail(Why));
    warnOfTime();
    if (Invocation.Output == Format::Json)
      printJson(std::nullopt, {});
    return NothingChecked;
  }
  if ((*Plans)->MustStop)
    return Failed;
  if (!(*Plans)->Pending.empty())
    return askToRun((*Plans)->Pending);
  TuningRounds All(**Plans, Invocation);
  All.RanOutOfTime = hasPassed(Invocation.Asked.Deadline);
  for (unsigned Round = 0; Round < search::Tuner::Rounds && !All.RanOutOfTime;
       ++Round) {
    if (llvm::Error Failure = All.runRound()) {
      Diagnostic Why = toDiagnostic(std::move(Failure));
      if (Why.Kind != Problem::Budget)
        return failWith(fail(Why));
      All.RanOutOfTime = true;
    }
    if (!All.Pending.empty())
      return askToRun(All.Pending);
  }
  if (All.RanOutOfTime)
    warnOfTime();
  printResults(**Plans, All, Invocation);

  std::vector<plan::StoredPlan> Entries;
  for (const auto &[Verdict, Choices] : All.Kernels)
    if (Choices.best(true) || Choices.best(false))
      Entries.push_back(present::withPlanOf(
          Choices.choice(),
          search::entryFor(*Verdict.Kernel, Invocation.Asked.Root)));
  bool HasMeasured = !Entries.empty();
  if (HasMeasured) {
    const std::string &Path = (*Plans)->Stored.Path;
    if (llvm::Error Failure = plan::updatePlanFile(Path, Entries))
      return failWith(std::move(Failure));
    llvm::errs() << "ksplit: wrote " << displayPath(Path) << "\n";
  }
  bool HasMissed = All.RanOutOfTime || !All.Kernels.empty() ||
                   llvm::any_of((*Plans)->Seen.value_or(search::Usage()),
                                [](const auto &Own) {
                                  return Own.second.Arguments.empty();
                                });
  return (*Plans)->exitStatus(All.HasFault                ? Failed
                              : HasMeasured || !HasMissed ? Done
                                                          : NothingChecked);
}

} // namespace ksplit::tool

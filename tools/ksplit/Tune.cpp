#include "Subcommands.h"
#include "driver/Profiling.h"
#include "driver/TuningRounds.h"
#include "driver/WholeProgram.h"
#include "present/Standings.h"
#include "search/StoredPlans.h"

namespace ksplit::tool {

static std::optional<double> shareOf(const Planned &Plans,
                                     const search::Decision &Verdict) {
  const std::string &Name = Verdict.kernel().DisplayName;
  return Plans.Seen && Plans.Seen->contains(Name) ? Plans.Seen->at(Name).Share
                                                  : std::nullopt;
}

static void printJson(llvm::json::Object Keys) {
  Keys["version"] = 1;
  for (const char *Key : {"speedUp", "program", "command"})
    Keys.try_emplace(Key, nullptr);
  Keys.try_emplace("kernels", llvm::json::Array());
  llvm::outs() << llvm::formatv("{0:2}\n", llvm::json::Value(std::move(Keys)));
}

/// Returns them as JSON too.
static llvm::json::Object printResults(const Planned &Plans,
                                       const TuningRounds &All,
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
  return llvm::json::Object{{"speedUp", Gain}, {"kernels", std::move(Kernels)}};
}

static bool callsOtherFiles(const search::Decision &Verdict) {
  return !Verdict.kernel().Imports.empty() ||
         !Verdict.kernel().Excerpts.empty();
}

static void printProgram(const ProgramTimes &Times, llvm::raw_ostream &Out,
                         llvm::json::Object &Keys) {
  size_t Runs = Times.Original.size();
  Out << llvm::formatv(
      "the whole program: {0:F2}x, from {1:F3} s to {2:F3} s ({3}{4})\n",
      Times.gain(), Times.Original.front(), Times.Split.front(),
      Runs == 1 ? "one run each"
                : "the fastest of " + std::to_string(Runs) + " runs each",
      Times.isClear() ? "" : ", which vary by more than that");
  Keys["program"] = llvm::json::Object{{"speedUp", Times.gain()},
                                       {"originalSeconds", Times.Original},
                                       {"splitSeconds", Times.Split}};
}

/// What the plan file does for a program with a --build of its own.
static void printOutlook(const TuningRounds &All, const Options &Invocation,
                         llvm::json::Object &Keys) {
  llvm::raw_ostream &Out =
      Invocation.Output == Format::Text ? llvm::outs() : llvm::nulls();
  bool HasWinner = false;
  bool NeedsAllFiles = false;
  for (const auto &[Verdict, Choices] : All.Kernels) {
    HasWinner |= Choices.choice() != nullptr;
    NeedsAllFiles |= Choices.choice() && callsOtherFiles(Verdict);
  }
  if (!HasWinner) {
    Out << "no plan was faster than the original, so build as you do now\n";
    return;
  }
  if (Invocation.StepsFolder.empty() && !hasPassed(Invocation.Asked.Deadline)) {
    llvm::outs().flush();
    (Invocation.IsQuiet ? llvm::nulls() : llvm::errs())
        << "ksplit: timing the whole program\n";
    if (auto Times = timeProgram(Invocation, NeedsAllFiles)) {
      printProgram(*Times, Out, Keys);
      if (Times->isClear() && Times->gain() < 1) {
        Out << "the plan made the whole program slower on this input, so build "
               "as you do now, or tune a longer run\n";
        return;
      }
    } else {
      print(llvm::errs(), Severity::Warning,
            {{},
             Problem::Unmeasured,
             "the whole program was not timed: " +
                 toDiagnostic(Times.takeError()).Message,
             ""});
    }
  }
  std::string Line = lastingCommand(Invocation, NeedsAllFiles);
  Keys["command"] = llvm::json::fixUTF8(Line);
  Out << (NeedsAllFiles ? "to keep it, run this, and build as you do now:\n  "
                        : "to keep it, commit the plan file, clean, and from "
                          "now on build with:\n  ")
      << Line << "\n";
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
           "`ksplit report` predicts with none, and --steps builds them here "
           "for another machine to run"});
  auto Plans = planKernels(Invocation);
  if (!Plans) {
    Diagnostic Why = toDiagnostic(Plans.takeError());
    if (Why.Kind != Problem::Budget)
      return failWith(fail(Why));
    warnOfTime();
    if (Invocation.Output == Format::Json)
      printJson({});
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
  llvm::json::Object Keys = printResults(**Plans, All, Invocation);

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
    llvm::outs().flush();
    llvm::errs() << "ksplit: wrote " << displayPath(Path) << "\n";
    if (Invocation.LearnsFromBuild)
      printOutlook(All, Invocation, Keys);
  }
  if (Invocation.Output == Format::Json)
    printJson(std::move(Keys));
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

#include "driver/TuningRounds.h"
#include "analysis/flow/Unset.h"
#include "driver/Sources.h"
#include "measure/tune/Scores.h"
#include "plan/Naming.h"
#include "present/Standings.h"
#include "search/StoredPlans.h"
#include "search/cost/Trials.h"
#include "support/Log.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Threading.h"
#include <future>

namespace ksplit::driver {
using measure::Verdict;

static std::string describe(const search::Decision &Verdict,
                            const search::Entrant &One) {
  return "a candidate for '" + Verdict.kernel().DisplayName + "' (" +
         present::describePlan(One.Plan) + ")";
}

TuningRounds::TuningRounds(Planned &Plans, const Options &Invocation)
    : Plans(Plans), Invocation(Invocation) {
  for (search::Decision &Verdict : Plans.Outcome.Kernels)
    if (!Verdict.Contenders.empty())
      Kernels.emplace_back(Verdict,
                           search::Tuner(search::contendersOf(Verdict)));
}

std::vector<TuningRounds::Field> TuningRounds::divide(Field All) const {
  // This much takes nvcc about ten seconds. Each program costs its runs, too.
  constexpr uint64_t EnoughCodeBytes = 1 << 20;
  std::vector<Field> Fields(1);
  uint64_t Bytes = 0;
  for (Starter &Runner : All) {
    if (Bytes > EnoughCodeBytes && Runner.For != Fields.back().back().For &&
        Invocation.StepsFolder.empty() && !Invocation.Shop &&
        2 * (Fields.size() + 1) <=
            llvm::hardware_concurrency(Invocation.Asked.Jobs)
                .compute_thread_count()) {
      Fields.emplace_back();
      Bytes = 0;
    }
    Bytes += Runner.For->Kernel->Compiled.CodeBytes;
    Fields.back().push_back(std::move(Runner));
  }
  return Fields;
}

bool TuningRounds::mayBeLast() const {
  return Round == search::Tuner::Rounds ||
         (Invocation.Asked.Deadline && search::Tuner::isDecisive(Round));
}

/// A parallel ptxas gives the same code, but a parallel optimizer only nearly
/// so. It is not for a round that may be the last. With -rdc, either changes
/// the code of the original's callees.
Arguments TuningRounds::parallelFlags(const toolchain::Implied &Nvcc) const {
  if (Nvcc.Relocatable)
    return {};
  std::string Flag = "--split-compile=" + std::to_string(Invocation.Asked.Jobs);
  if (Nvcc.hasParallelOptimizer() && !mayBeLast())
    return {Flag};
  return Nvcc.hasParallelPtxas() ? Arguments{"-Xptxas=" + Flag} : Arguments();
}

llvm::Expected<measure::ValidationRequest>
TuningRounds::requestOf(const Field &Some) {
  std::vector<emit::SplitKernel> Splits;
  std::map<std::string, uint64_t> Enough;
  for (const Starter &Runner : Some) {
    Splits.push_back(Runner.For->split(Runner.Built));
    Splits.back().Label = " #" + std::to_string(Splits.size());
    const std::string &Name = Runner.For->kernel().DisplayName;
    Enough[Name] = Checks.contains(Name) ? Checks[Name] : 0;
  }
  auto Request = requestFor(Plans, Invocation, Splits, emit::Form::Comparing);
  if (!Request)
    return Request.takeError();
  Request->EnoughChecks = llvm::sum_of(llvm::make_second_range(Enough));
  Request->Deadline = Invocation.Asked.Deadline;
  Request->IsStrict = search::Tuner::isDecisive(Round);
  Request->Shrinks = mayBeLast();
  Request->ExtraFlags =
      parallelFlags(Some.front().For->Kernel->In->Nvcc.settings());
  (Invocation.IsQuiet ? llvm::nulls() : llvm::errs()) << llvm::formatv(
      "ksplit: round {0} of {1}: {2} candidate{3} for {4} kernel{5}\n", Round,
      search::Tuner::Rounds, Splits.size(), Splits.size() == 1 ? "" : "s",
      Enough.size(), Enough.size() == 1 ? "" : "s");
  return Request;
}

/// With -rdc, only the linker sees that a callee needs more registers than a
/// cap allows.
static llvm::Error checkThatItLinks(const search::Source &In,
                                    const FileContents &Changes) {
  if (In.Linked.empty())
    return llvm::Error::success();
  auto Ran = In.compileDevice(Changes);
  if (!Ran)
    return Ran.takeError();
  if (Ran->Status == 0)
    return llvm::Error::success();
  logDetail(Ran->Output);
  return fail(Problem::Stage,
              "it does not link, as a callee may need more registers");
}

bool TuningRounds::dropThoseThatDoNotCompile(Field &Some) {
  std::vector<FileContents> Trees;
  for (const Starter &Runner : Some)
    Trees.push_back(
        llvm::expectedToOptional(rewriteSources(Plans, Invocation,
                                                Runner.For->split(Runner.Built),
                                                emit::Form::Plain))
            .value_or(FileContents()));
  inParallel(Some.size(), Invocation.Asked.Jobs, [&](size_t Index) {
    llvm::Error Failure = checkThatItCompiles(Plans.Sources, Trees[Index], 1);
    if (!Failure)
      Failure = checkThatItLinks(*Some[Index].For->Kernel->In, Trees[Index]);
    if (Failure)
      Some[Index].Entered->Failure = toDiagnostic(std::move(Failure)).Message;
  });
  RanOutOfTime |= hasPassed(Invocation.Asked.Deadline);
  // A callee may need more registers in the strict pass alone.
  if (llvm::all_of(Some, [](const Starter &Runner) {
        return Runner.Entered->Failure.empty();
      }))
    for (const Starter &Runner : Some)
      if (Runner.For->Kernel->In->Nvcc.settings().Relocatable &&
          llvm::any_of(Runner.Entered->Plan.stageSettings(),
                       std::mem_fn(&plan::StageSettings::Registers)))
        Runner.Entered->Failure = "the program does not build with its cap";
  return std::erase_if(Some, [&](const Starter &Runner) {
    if (!Runner.Entered->Failure.empty())
      leaveOut(Runner, Runner.Entered->Failure);
    return !Runner.Entered->Failure.empty();
  });
}

void TuningRounds::leaveOut(const Starter &One, const std::string &Why) {
  One.Entered->Failure = Why;
  if (!RanOutOfTime && Said.insert(One.For->kernel().DisplayName + Why).second)
    print(llvm::errs(), Severity::Warning,
          {One.For->kernel().Where, Problem::Unmeasured,
           describe(*One.For, *One.Entered) + " was not measured: " + Why, ""});
}

void TuningRounds::record(const Starter &One,
                          const measure::KernelValidation &Checked,
                          const std::string &Device) {
  search::Entrant &Entered = *One.Entered;
  if (Checked.Result == Verdict::Different) {
    HasFault = Entered.IsFaulty = true;
    Entered.Failure = Checked.Detail;
    print(llvm::errs(), Severity::Error,
          {One.For->kernel().Where, Problem::Fault,
           describe(*One.For, Entered) +
               " gives another result: " + Checked.Detail,
           "it is never chosen; if the kernel has no data race, please "
           "report this"});
    if (Said.insert(One.For->kernel().DisplayName).second)
      if (std::optional<Diagnostic> Cause =
              analysis::findUnsetReads(*One.For->Kernel->Analysis))
        print(llvm::errs(), Severity::Warning, *Cause);
  } else if (Checked.Result != Verdict::NotChecked &&
             !Checked.UserFlags.AllTimes.empty()) {
    Entered.Measured = measure::scoreOf(Checked.UserFlags.AllTimes, Device);
    logDetail(llvm::formatv("{0}: {1:F3}x", describe(*One.For, Entered),
                            Entered.gain()));
  }
}

llvm::Expected<TuningRounds::Field>
TuningRounds::conclude(Field Some, llvm::Expected<measure::Validation> Result) {
  if (!Result) {
    Diagnostic Why = toDiagnostic(Result.takeError());
    if (Why.Kind != Problem::Build || !dropThoseThatDoNotCompile(Some))
      return fail(Why);
    return Some;
  }
  Pending = Result->Pending;
  RanOutOfTime |= Result->RanOutOfTime;
  if (Result->Warning && Said.emplace(nameOf(Result->Warning->Kind)).second)
    print(llvm::errs(), Severity::Warning, *Result->Warning);
  // One that ruins the context takes the program, and the others, with it.
  bool MayBeCutShort = llvm::any_of(
      Result->Kernels, [](const measure::KernelValidation &Checked) {
        return Checked.Result == Verdict::Different;
      });
  if (!MayBeCutShort)
    Checks.merge(Result->Checks);
  Field Again;
  for (auto [One, Checked] : llvm::zip(Some, Result->Kernels)) {
    record(One, Checked, Result->Device);
    if (One.Entered->Measured || One.Entered->IsFaulty)
      continue;
    if (MayBeCutShort && !RanOutOfTime)
      Again.push_back(std::move(One));
    else
      leaveOut(One,
               Checked.Detail.empty() ? "it was not timed" : Checked.Detail);
  }
  return Again;
}

llvm::Error TuningRounds::admitCombinations() {
  std::vector<search::Trial> Trials;
  for (Kernel &Tuned : Kernels) {
    const search::Subject &Own = *Tuned.Verdict.Kernel;
    Trials.push_back({&Tuned.Verdict});
    for (const plan::NamedPlan &Named : Tuned.Choices.combinations())
      if (auto Built = llvm::expectedToOptional(search::makeReachable(
              Own, llvm::cantFail(plan::resolvePlan(*Own.Analysis, Named)))))
        Trials.back().Candidates.push_back(std::move(*Built));
  }
  if (llvm::Error Failure = search::compileAll(Trials, Invocation.Asked.Jobs))
    return Failure;
  for (auto [Tuned, Done] : llvm::zip_equal(Kernels, Trials))
    for (const search::Candidate &Compiled : Done.Candidates)
      Tuned.Choices.admit(search::contenderOf(*Tuned.Verdict.Kernel, Compiled));
  return llvm::Error::success();
}

llvm::Error TuningRounds::runRound() {
  if (++Round == 2)
    if (llvm::Error Failure = admitCombinations())
      return Failure;
  Field Waiting;
  for (Kernel &Tuned : Kernels)
    for (search::Entrant *One : Tuned.Choices.enter())
      if (auto Built =
              search::fromStored(*Tuned.Verdict.Kernel, {.Plan = One->Plan}))
        Waiting.push_back({&Tuned.Verdict, One, std::move(*Built)});
      else
        One->Failure = toDiagnostic(Built.takeError()).Message;
  if (hasPassed(Invocation.Asked.Deadline))
    return failForTime();

  while (!Waiting.empty()) {
    std::vector<Field> Fields = divide(std::exchange(Waiting, {}));
    std::vector<measure::ValidationRequest> Requests;
    for (const Field &Some : Fields)
      if (llvm::Error Failure =
              requestOf(Some).moveInto(Requests.emplace_back()))
        return Failure;
    std::vector<std::future<llvm::Expected<measure::Validation>>> Results;
    for (const measure::ValidationRequest &Request : Requests)
      Results.push_back(std::async(std::launch::async, measure::validate,
                                   std::cref(Request)));
    llvm::Error Failures = llvm::Error::success();
    for (auto [Some, Result] : llvm::zip(Fields, Results))
      if (auto Again = conclude(std::move(Some), Result.get()))
        std::ranges::move(*Again, std::back_inserter(Waiting));
      else
        Failures = llvm::joinErrors(std::move(Failures), Again.takeError());
    if (Failures)
      return Failures;
  }
  return llvm::Error::success();
}

} // namespace ksplit::driver

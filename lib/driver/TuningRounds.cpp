#include "driver/TuningRounds.h"
#include "analysis/flow/Unset.h"
#include "measure/tune/Scores.h"
#include "present/Standings.h"
#include "search/StoredPlans.h"
#include "support/Log.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Threading.h"
#include <future>

namespace ksplit::driver {
using measure::Verdict;

static std::string describe(const search::Decision &Made,
                            const search::Entrant &One) {
  return "a candidate for '" + Made.kernel().DisplayName + "' (" +
         present::describePlan(One.Plan) + ")";
}

TuningRounds::TuningRounds(const Planned &Plans, const Options &Given,
                           std::optional<Clock::time_point> Deadline)
    : Plans(Plans), Given(Given), Deadline(Deadline) {
  for (const search::Decision &Each : Plans.Made.Kernels)
    if (!Each.Contenders.empty())
      Kernels.emplace_back(Each, search::Tuner(search::contendersOf(Each)));
}

std::vector<TuningRounds::Field> TuningRounds::divide(Field All) const {
  // This much takes nvcc about ten seconds. Each program costs its runs, too.
  constexpr uint64_t EnoughCodeBytes = 1 << 20;
  std::vector<Field> Fields(1);
  uint64_t Bytes = 0;
  for (Starter &Each : All) {
    if (Bytes > EnoughCodeBytes && Each.For != Fields.back().back().For &&
        Given.StepsFolder.empty() &&
        2 * (Fields.size() + 1) <= llvm::hardware_concurrency(Given.Asked.Jobs)
                                       .compute_thread_count()) {
      Fields.emplace_back();
      Bytes = 0;
    }
    Bytes += Each.For->Kernel->Compiled.CodeBytes;
    Fields.back().push_back(std::move(Each));
  }
  return Fields;
}

/// A parallel ptxas gives the same code, but a parallel optimizer only nearly
/// so. It is not for a round that may be the last.
Arguments TuningRounds::parallelFlags(const toolchain::Implied &Nvcc) const {
  std::string Flag = "--split-compile=" + std::to_string(Given.Asked.Jobs);
  bool MayBeLast = Round == search::Tuner::Rounds ||
                   (Deadline && search::Tuner::isDecisive(Round));
  if (Nvcc.hasParallelOptimizer() && !MayBeLast)
    return {Flag};
  return Nvcc.hasParallelPtxas() ? Arguments{"-Xptxas=" + Flag} : Arguments();
}

llvm::Expected<measure::ValidationRequest>
TuningRounds::requestOf(const Field &Some) {
  std::vector<emit::SplitKernel> Splits;
  std::map<std::string, uint64_t> Wanted;
  for (const Starter &Each : Some) {
    Splits.push_back(Each.For->split(Each.Built));
    Splits.back().Label = " #" + std::to_string(Splits.size());
    const std::string &Name = Each.For->kernel().DisplayName;
    Wanted[Name] = Checks.contains(Name) ? Checks[Name] : 0;
  }
  auto Request = requestFor(Plans, Given, Splits, emit::Form::Comparing);
  if (!Request)
    return Request.takeError();
  Request->EnoughChecks = llvm::sum_of(llvm::make_second_range(Wanted));
  Request->Deadline = Deadline;
  Request->IsStrict = search::Tuner::isDecisive(Round);
  Request->ExtraFlags =
      parallelFlags(Some.front().For->Kernel->In->Nvcc.settings());
  (Given.IsQuiet ? llvm::nulls() : llvm::errs()) << llvm::formatv(
      "ksplit: round {0} of {1}: {2} candidate{3} for {4} kernel{5}\n", Round,
      search::Tuner::Rounds, Splits.size(), Splits.size() == 1 ? "" : "s",
      Wanted.size(), Wanted.size() == 1 ? "" : "s");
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
  for (const Starter &Each : Some)
    Trees.push_back(
        llvm::expectedToOptional(rewriteSources(Plans, Given,
                                                Each.For->split(Each.Built),
                                                emit::Form::Plain))
            .value_or(FileContents()));
  inParallel(Some.size(), Given.Asked.Jobs, [&](size_t Index) {
    llvm::Error Failure = checkThatItCompiles(Plans.Sources, Trees[Index], 1);
    if (!Failure)
      Failure = checkThatItLinks(*Some[Index].For->Kernel->In, Trees[Index]);
    if (Failure)
      Some[Index].Entered->Failure = toDiagnostic(std::move(Failure)).Message;
  });
  // A callee may need more registers in the strict pass alone.
  if (llvm::all_of(Some, [](const Starter &Each) {
        return Each.Entered->Failure.empty();
      }))
    for (const Starter &Each : Some)
      if (Each.For->Kernel->In->Nvcc.settings().Relocatable &&
          llvm::any_of(Each.Entered->Plan.stageSettings(),
                       std::mem_fn(&plan::StageSettings::Registers)))
        Each.Entered->Failure = "the program does not build with its cap";
  return std::erase_if(Some, [&](const Starter &Each) {
    if (!Each.Entered->Failure.empty())
      leaveOut(Each, Each.Entered->Failure);
    return !Each.Entered->Failure.empty();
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
                          const measure::KernelValidation &Found,
                          const std::string &Device) {
  search::Entrant &Entered = *One.Entered;
  if (Found.Result == Verdict::Different) {
    HasFault = Entered.IsFaulty = true;
    Entered.Failure = Found.Detail;
    print(
        llvm::errs(), Severity::Error,
        {One.For->kernel().Where, Problem::Fault,
         describe(*One.For, Entered) + " gives another result: " + Found.Detail,
         "it is never chosen; if the kernel has no data race, please "
         "report this"});
    if (Said.insert(One.For->kernel().DisplayName).second)
      if (std::optional<Diagnostic> Cause =
              analysis::findUnsetReads(*One.For->Kernel->Analysis))
        print(llvm::errs(), Severity::Warning, *Cause);
  } else if (Found.Result != Verdict::NotChecked &&
             !Found.UserFlags.AllTimes.empty()) {
    Entered.Measured = measure::scoreOf(Found.UserFlags.AllTimes, Device);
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
  bool MayBeCutShort =
      llvm::any_of(Result->Kernels, [](const measure::KernelValidation &Each) {
        return Each.Result == Verdict::Different;
      });
  if (!MayBeCutShort)
    Checks.merge(Result->Checks);
  Field Again;
  for (auto [One, Found] : llvm::zip(Some, Result->Kernels)) {
    record(One, Found, Result->Device);
    if (One.Entered->Measured || One.Entered->IsFaulty)
      continue;
    if (MayBeCutShort && !RanOutOfTime)
      Again.push_back(std::move(One));
    else
      leaveOut(One, Found.Detail.empty() ? "it was not timed" : Found.Detail);
  }
  return Again;
}

llvm::Error TuningRounds::runRound() {
  ++Round;
  Field Waiting;
  for (Kernel &Each : Kernels)
    for (search::Entrant *One : Each.Choices.enter())
      if (auto Built =
              search::fromStored(*Each.Made.Kernel, {.Plan = One->Plan}))
        Waiting.push_back({&Each.Made, One, std::move(*Built)});
      else
        One->Failure = toDiagnostic(Built.takeError()).Message;

  while (!Waiting.empty()) {
    std::vector<Field> Fields = divide(std::exchange(Waiting, {}));
    std::vector<measure::ValidationRequest> Requests;
    for (const Field &Some : Fields)
      if (llvm::Error Failure =
              requestOf(Some).moveInto(Requests.emplace_back()))
        return Failure;
    std::vector<std::future<llvm::Expected<measure::Validation>>> Results;
    for (const measure::ValidationRequest &Each : Requests)
      Results.push_back(
          std::async(std::launch::async, measure::validate, std::cref(Each)));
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

#include "Contest.h"
#include "measure/Scores.h"
#include "present/Standings.h"
#include "search/StoredPlans.h"
#include "support/Log.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::tool {
using measure::Verdict;

static std::string describe(const search::Decision &Made,
                            const search::Entrant &One) {
  return "a candidate for '" + Made.kernel().DisplayName + "' (" +
         present::describeLayout(One.Shape) + ")";
}

Contest::Contest(const Planned &Plans, const Options &Given,
                 std::optional<Clock::time_point> Deadline)
    : Plans(Plans), Given(Given), Deadline(Deadline) {
  for (const search::Decision &Each : Plans.Made.Kernels)
    if (!Each.Contenders.empty())
      Kernels.emplace_back(Each, search::Tuner(search::contendersOf(Each)));
}

llvm::Expected<measure::Validation>
Contest::measure(llvm::ArrayRef<Starter> Field) {
  std::vector<emit::SplitKernel> Splits;
  std::map<std::string, uint64_t> Wanted;
  for (const Starter &Each : Field) {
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
  if (Field.front().For->In->Nvcc.settings().hasParallelPtxas())
    Request->ExtraFlags = {"-Xptxas=--split-compile=" +
                           std::to_string(Given.Asked.Jobs)};
  llvm::errs() << llvm::formatv(
      "ksplit: round {0} of {1}: {2} candidate{3} for {4} kernel{5}\n", Round,
      search::Tuner::Rounds, Splits.size(), Splits.size() == 1 ? "" : "s",
      Wanted.size(), Wanted.size() == 1 ? "" : "s");
  return measure::validate(*Request);
}

bool Contest::dropThoseThatDoNotCompile(std::vector<Starter> &Field) {
  std::vector<FileContents> Trees;
  for (const Starter &Each : Field)
    Trees.push_back(llvm::expectedToOptional(
                        rewrite(Plans, Given, Each.For->split(Each.Built),
                                emit::Form::Plain))
                        .value_or(FileContents()));
  inParallel(Field.size(), Given.Asked.Jobs, [&](size_t Index) {
    if (llvm::Error Failure =
            search::checkThatItCompiles(Plans.Sources, Trees[Index], 1))
      Field[Index].Entered->Failure = toDiagnostic(std::move(Failure)).Message;
  });
  return std::erase_if(Field, [&](const Starter &Each) {
    if (!Each.Entered->Failure.empty())
      leaveOut(Each, Each.Entered->Failure);
    return !Each.Entered->Failure.empty();
  });
}

void Contest::leaveOut(const Starter &One, const std::string &Why) {
  One.Entered->Failure = Why;
  if (!RanOutOfTime && Said.insert(One.For->kernel().DisplayName + Why).second)
    print(llvm::errs(), Severity::Warning,
          {One.For->kernel().Where, "unmeasured",
           describe(*One.For, *One.Entered) + " was not measured: " + Why, ""});
}

void Contest::record(const Starter &One, const measure::KernelValidation &Found,
                     const std::string &Device) {
  search::Entrant &Entered = *One.Entered;
  if (Found.Result == Verdict::Different) {
    HasFault = Entered.IsFaulty = true;
    Entered.Failure = Found.Detail;
    print(
        llvm::errs(), Severity::Error,
        {One.For->kernel().Where, "fault",
         describe(*One.For, Entered) + " gives another result: " + Found.Detail,
         "it is never chosen; if the kernel has no data race, please "
         "report this"});
  } else if (Found.Result != Verdict::NotChecked &&
             !Found.UserFlags.AllTimes.empty()) {
    Entered.Measured = measure::scoreOf(Found.UserFlags.AllTimes, Device);
    logDetail(llvm::formatv("{0}: {1:F3}x", describe(*One.For, Entered),
                            Entered.gain()));
  }
}

llvm::Error Contest::runRound() {
  ++Round;
  std::vector<Starter> Field;
  for (Kernel &Each : Kernels)
    for (search::Entrant *One : Each.Choices.enter())
      if (auto Built = search::fromStored(Each.Made.space(), One->Shape))
        Field.push_back({&Each.Made, One, std::move(*Built)});
      else
        One->Failure = toDiagnostic(Built.takeError()).Message;

  while (!Field.empty()) {
    auto Result = measure(Field);
    if (!Result) {
      Diagnostic Why = toDiagnostic(Result.takeError());
      if (Why.Name != "build" || !dropThoseThatDoNotCompile(Field))
        return fail(Why);
      continue;
    }
    Pending = Result->Pending;
    RanOutOfTime = Result->RanOutOfTime;
    if (Result->Warning && Round == 1)
      print(llvm::errs(), Severity::Warning, *Result->Warning);
    // One that ruins the context takes the program, and the others, with it.
    bool MayBeCutShort = llvm::any_of(
        Result->Kernels, [](const measure::KernelValidation &Each) {
          return Each.Result == Verdict::Different;
        });
    if (Checks.empty() && !MayBeCutShort)
      Checks = Result->Checks;
    std::vector<Starter> Again;
    for (auto [One, Found] : llvm::zip(Field, Result->Kernels)) {
      record(One, Found, Result->Device);
      if (One.Entered->Measured || One.Entered->IsFaulty)
        continue;
      if (MayBeCutShort && !RanOutOfTime)
        Again.push_back(std::move(One));
      else
        leaveOut(One, Found.Detail.empty() ? "it was not timed" : Found.Detail);
    }
    Field = std::move(Again);
  }
  return llvm::Error::success();
}

} // namespace ksplit::tool

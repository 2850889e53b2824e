#include "Planning.h"
#include "present/Standings.h"
#include "search/StoredPlans.h"
#include "support/Log.h"
#include "llvm/Support/FormatVariadic.h"
#include <chrono>

namespace ksplit::tool {
using measure::Verdict;
using search::Entrant;
using search::Tuner;

namespace {

class Contest {
public:
  std::deque<Tuner> Tuners;
  bool HasFault = false;

  Contest(const Planned &Plans, const Options &Given)
      : Plans(Plans), Given(Given) {
    for (const search::Decision &Each : Plans.Made.Kernels)
      if (!Each.Contenders.empty())
        Tuners.emplace_back(Each);
      else
        llvm::outs() << Each.kernel().DisplayName << ": not tuned: "
                     << (Each.Purposes.empty() ? Each.Reason
                                               : "it cannot run as it is")
                     << "\n";
  }

  /// Builds all of a round's entrants into one program, and runs that.
  llvm::Error runRound(unsigned Round) {
    std::vector<emit::SplitKernel> Splits;
    std::vector<Entrant *> Entrants;
    for (Tuner &Each : Tuners) {
      auto Entered = Each.enter(Round, Given.Asked.Jobs);
      if (!Entered)
        return Entered.takeError();
      for (Entrant *One : *Entered) {
        Splits.push_back(Each.decision().split(One->Tried));
        Splits.back().Label = " #" + std::to_string(Splits.size());
        Entrants.push_back(One);
      }
    }
    if (Splits.empty())
      return llvm::Error::success();
    llvm::errs() << llvm::formatv(
        "ksplit: round {0} of {1}: measuring {2} candidate{3}\n", Round + 1,
        Tuner::Rounds, Splits.size(), Splits.size() == 1 ? "" : "s");
    auto Request = requestFor(Plans, Given, Splits, emit::Form::Comparing);
    if (!Request)
      return Request.takeError();
    auto Result = measure::validate(*Request);
    if (!Result)
      return Result.takeError();
    if (Result->Warning && Round == 0)
      print(llvm::errs(), Severity::Warning, *Result->Warning);
    for (auto [Source, One, Found] :
         llvm::zip_equal(Splits, Entrants, Result->Kernels))
      record(Source.kernel(), Found, Result->Device, *One);
    return llvm::Error::success();
  }

private:
  void record(const model::Kernel &Kernel,
              const measure::KernelValidation &Found, const std::string &Device,
              Entrant &One) {
    std::string Which = "'" + Kernel.DisplayName + "' (" +
                        present::describeCandidate(One.Tried) + ")";
    const std::optional<measure::Timing> &Times = Found.UserFlags.Times;
    if (Found.Result == Verdict::Different) {
      HasFault = true;
      print(llvm::errs(), Severity::Error,
            {Kernel.Where, "fault",
             "a candidate for " + Which +
                 " gives another result: " + Found.Detail,
             "it is never chosen; if the kernel has no data race, please "
             "report this"});
    } else if (Found.Result != Verdict::NotChecked && Times) {
      One.Measured = {Device, Times->Threads, Times->OriginalMilliseconds,
                      Times->SplitMilliseconds};
      One.Spread = Times->Spread;
      logDetail(llvm::formatv("{0}: {1:F3}x", Which, One.gain()));
    } else if (Unmeasured.insert(Kernel.DisplayName + Found.Detail).second) {
      print(llvm::errs(), Severity::Warning,
            {Kernel.Where, "unmeasured",
             "a candidate for " + Which + " was not measured: " + Found.Detail,
             ""});
    }
  }

  const Planned &Plans;
  const Options &Given;
  std::set<std::string> Unmeasured;
};

} // namespace

int tune(const Options &Given) {
  auto Start = std::chrono::steady_clock::now();
  auto Elapsed = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() -
                                         Start)
        .count();
  };
  auto Plans = planKernels(Given);
  if (!Plans)
    return failWith(Plans.takeError());
  if (!(*Plans)->Made.Errors.empty())
    return Failed;
  Contest All(**Plans, Given);
  // A round is started only if one as long as the last would fit.
  double Last = 0;
  for (unsigned Round = 0; Round < Tuner::Rounds; ++Round) {
    double Before = Elapsed();
    if (Round > 0 && Given.BudgetSeconds && Before + Last > Given.BudgetSeconds)
      break;
    if (llvm::Error Failure = All.runRound(Round))
      return failWith(std::move(Failure));
    Last = Elapsed() - Before;
  }

  plan::PlanFile File = (*Plans)->Stored;
  bool HasMeasured = false;
  for (const Tuner &Each : All.Tuners) {
    present::printStandings(llvm::outs(), Each);
    if (!Each.best(true) && !Each.best(false))
      continue;
    const Entrant *Chosen = Each.choice();
    plan::StoredPlan Made = search::toStored(
        Each.decision(), Chosen ? &Chosen->Tried : nullptr, Given.Asked.Root);
    if (Chosen) {
      Made.LeastThreads = Each.thresholdOf(*Chosen);
      Made.Measured = Chosen->Measured;
    }
    File.store(std::move(Made));
    HasMeasured = true;
  }
  if (HasMeasured) {
    if (llvm::Error Failure = writeFile(File.Path, plan::printPlanFile(File)))
      return failWith(std::move(Failure));
    llvm::outs() << "Wrote " << displayPath(File.Path) << ".\n";
  }
  return All.HasFault                        ? Failed
         : HasMeasured || All.Tuners.empty() ? Done
                                             : NothingChecked;
}

} // namespace ksplit::tool

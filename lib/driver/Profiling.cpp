#include "driver/Profiling.h"
#include "measure/validate/Toolkit.h"
#include "search/Selection.h"
#include "support/Log.h"

namespace ksplit::driver {

bool mayRunProgram(const Options &Invocation) {
  return measure::mayRunElsewhere(Invocation.Run) ||
         !Invocation.StepsFolder.empty() || measure::hasGpu();
}

llvm::Error profileProgram(const Options &Invocation, Planned &Plans) {
  if (!mayRunProgram(Invocation))
    return llvm::Error::success();
  // Planning gives the same messages again.
  search::Decisions Messages;
  std::deque<analysis::Facts> Analyses;
  std::vector<emit::SplitKernel> Watched;
  auto NoStages = std::make_shared<const program::Program>();
  for (const search::Selected &Choice :
       search::selectKernels(Plans.Sources, Invocation.Asked, Messages))
    if (!Choice.Obstacle && !Choice.Kernel->Obstacle &&
        !Choice.Kernel->IsSkipped)
      Watched.push_back({&Analyses.emplace_back(Choice.Kernel), NoStages});
  if (Watched.empty() || !Messages.Errors.empty())
    return llvm::Error::success();

  auto Request = requestFor(Plans, Invocation, Watched, emit::Form::Profiling);
  if (!Request)
    return Request.takeError();
  Request->IsStrict = false;
  // The three rounds need their time too.
  if (const Deadline &Until = Invocation.Asked.Deadline) {
    auto Now = std::chrono::steady_clock::now();
    Request->Deadline = Now + (*Until - Now) / 4;
  }
  (Invocation.IsQuiet ? llvm::nulls() : llvm::errs())
      << "ksplit: profiling the program\n";
  auto Result = measure::validate(*Request);
  if (!Result) {
    Diagnostic Why = toDiagnostic(Result.takeError());
    // If the program itself does not build, the first round says so.
    if (Why.Kind != Problem::Build)
      return fail(Why);
    logDetail(Why.Message);
    return llvm::Error::success();
  }
  Plans.Pending = Result->Pending;
  // The first round says why nothing was launched.
  if (Result->Seen.empty())
    return llvm::Error::success();
  // A part of the run shows arguments, but not which kernels matter.
  for (const std::string &Name : Request->Kernels)
    if (!Result->RanOutOfTime)
      Result->Seen.try_emplace(Name);
    else if (Result->Seen.contains(Name))
      Result->Seen[Name].Share.reset();
  Plans.Seen = std::move(Result->Seen);
  return llvm::Error::success();
}

} // namespace ksplit::driver

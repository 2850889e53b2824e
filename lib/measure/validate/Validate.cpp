#include "measure/validate/Validate.h"
#include "measure/validate/Results.h"
#include "measure/validate/Steps.h"
#include "measure/validate/Toolkit.h"
#include "measure/validate/UserProgram.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"
#include <mutex>

namespace ksplit::measure {
namespace {

Validation nothingChecked(const ValidationRequest &Request, const char *Why) {
  Validation Result;
  PassResult Nothing;
  Nothing.Detail = Why;
  for (const std::string &Name : Request.Kernels)
    Result.Kernels.push_back(combine(Name, Nothing, Nothing));
  return Result;
}

Validation compiledOnly(const ValidationRequest &Request) {
  Validation Result = nothingChecked(Request, "there is no GPU");
  Result.CompiledOnly = true;
  return Result;
}

Validation outOfTime(const ValidationRequest &Request) {
  Validation Result = nothingChecked(Request, TimeRanOut);
  Result.RanOutOfTime = true;
  return Result;
}

llvm::Error endAfter(uint64_t Checks, const Pass &Build) {
  return writeFile(Build.enough(), std::to_string(Checks));
}

/// Takes the passes one after the other, as each needs the GPU to itself.
llvm::Expected<Validation> runPasses(const ValidationRequest &Request,
                                     llvm::ArrayRef<Pass> Passes, bool HasGpu) {
  static std::mutex Turn;
  std::scoped_lock Alone(Turn);
  Validation Result;
  std::vector<Results> ByPass;
  for (const Pass &Build : Passes) {
    // In a shared mirror, it replaces the pass before it.
    if (Request.Shop && !ByPass.empty())
      if (llvm::Error Failure = buildPrograms(Request, Build, {})) {
        if (!hasPassed(Request.Deadline))
          return Failure;
        llvm::consumeError(std::move(Failure));
        return outOfTime(Request);
      }
    if (Request.Tunes && !Result.Checks.empty())
      if (llvm::Error Failure = endAfter(
              llvm::sum_of(llvm::make_second_range(Result.Checks)), Build))
        return Failure;
    auto End = Request.StepsFolder.empty()
                   ? runProgram(Request, Build, Passes.size() - ByPass.size())
                   : readEnding(Request, Build);
    if (!End)
      return End.takeError();
    auto Read = Results::read(Build, End->TimedOut);
    if (!Read)
      return Read.takeError();
    if (!HasGpu && !Read->hasLaunches())
      return compiledOnly(Request);
    ByPass.push_back(std::move(*Read));
    Result.Checks = ByPass.front().checks();
    Result.RanOutOfTime |= End->TimedOut && Request.Deadline;
    if (const std::string &Stall = ByPass.back().stall(); !Stall.empty()) {
      Result.Warning = {
          {},
          Problem::Run,
          Stall,
          "a check cannot repeat a launch that waits for the host; "
          "if the GPU is only slow, give a longer --timeout"};
      continue;
    }
    // A mismatch is the news, whatever became of the program afterwards.
    std::optional<Diagnostic> &Failure = End->Failure;
    if (!Failure || Result.RanOutOfTime || ByPass.back().wasEnded() ||
        llvm::any_of(ByPass, std::mem_fn(&Results::hasMismatch)))
      continue;
    // Many programs fail a check of their own on a small input.
    if (End->Exited && ByPass.back().hasLaunches()) {
      Result.Warning = Failure;
      continue;
    }
    if (const std::string &Kernel = ByPass.back().interrupted();
        !Kernel.empty())
      Failure->Remedy =
          "the split of '" + Kernel + "' was running; " + Failure->Remedy;
    return fail(*Failure);
  }
  Result.Seen = ByPass.front().usage();
  Result.Device = ByPass.front().device();
  for (const std::string &Name : Request.Kernels)
    Result.Kernels.push_back(combine(Name, ByPass.front().resultFor(Name),
                                     ByPass.back().resultFor(Name)));
  return Result;
}

std::vector<PassKind> kindsOf(const ValidationRequest &Request, bool WillRun) {
  if (!Request.IsStrict)
    return {PassKind::UserFlags};
  return {WillRun ? PassKind::Strict : PassKind::Original, PassKind::UserFlags};
}

llvm::Expected<std::vector<Pass>> build(const ValidationRequest &Request,
                                        llvm::StringRef Workspace,
                                        bool WillRun) {
  std::string Checker = joinPath(Workspace, "libksplit-checker.so");
  std::vector<Pass> Passes;
  for (PassKind Kind : kindsOf(Request, WillRun)) {
    if (llvm::Error Failure = preparePass(Request, Kind, Workspace, Checker)
                                  .moveInto(Passes.emplace_back()))
      return Failure;
    if (llvm::Error Failure = endAfter(Request.EnoughChecks, Passes.back()))
      return Failure;
  }
  std::vector<Task> Alongside;
  if (WillRun)
    Alongside.emplace_back([&] {
      return buildChecker(leadingSource(Request),
                          installedPath("share/ksplit/checker"), Checker);
    });
  llvm::ArrayRef<Pass> Now = Passes;
  if (llvm::Error Failure = buildPrograms(
          Request, Request.Shop ? Now.take_front() : Now, std::move(Alongside)))
    return Failure;
  if (Request.Shop && !WillRun)
    if (llvm::Error Failure = buildPrograms(Request, Now.drop_front(), {}))
      return Failure;
  return Passes;
}

llvm::Expected<Validation> validateInSteps(const ValidationRequest &Request) {
  auto Workspace = openWorkspace(Request);
  if (!Workspace)
    return Workspace.takeError();
  std::vector<Pass> Passes;
  for (PassKind Kind : kindsOf(Request, /*WillRun=*/true))
    Passes.push_back(passIn(*Workspace, Kind, Request.Root));
  if (hasRun(Passes.back()))
    return runPasses(Request, Passes, /*HasGpu=*/true);
  if (!isBuilt(*Workspace))
    if (auto Built = build(Request, *Workspace, /*WillRun=*/true); !Built)
      return Built.takeError();
  Validation Result;
  if (llvm::Error Failure =
          writeScript(Request, *Workspace, Passes).moveInto(Result.Pending))
    return Failure;
  return Result;
}

} // namespace

bool mayRunElsewhere(llvm::StringRef Run) {
  return llvm::any_of(splitWords(Run), [](llvm::StringRef Word) {
    return llvm::is_contained<llvm::StringRef>(
        {"srun", "mpirun", "mpiexec", "jsrun", "aprun", "flux"},
        llvm::sys::path::filename(Word));
  });
}

llvm::Expected<Validation> validate(const ValidationRequest &Request) {
  if (Request.Sources.empty() || Request.Build.empty() != Request.Run.empty())
    return fail(Problem::Usage,
                "validation needs sources, and both or neither of "
                "--build and --run");
  if (Request.Kernels.empty())
    return Validation();
  if (!Request.StepsFolder.empty())
    return validateInSteps(Request);
  auto Workspace = TemporaryFolder::create();
  if (!Workspace)
    return Workspace.takeError();
  bool HasGpu = hasGpu();
  bool WillRun = HasGpu || mayRunElsewhere(Request.Run);
  auto Passes = build(Request, Workspace->path(), WillRun);
  if (hasPassed(Request.Deadline)) {
    llvm::consumeError(Passes.takeError());
    return outOfTime(Request);
  }
  if (!Passes)
    return Passes.takeError();
  return WillRun ? runPasses(Request, *Passes, HasGpu) : compiledOnly(Request);
}

int exitStatus(const Validation &Result) {
  Verdict Gravest = Verdict::NotChecked;
  for (const KernelValidation &Kernel : Result.Kernels)
    Gravest = std::max(Gravest, Kernel.Result);
  if (Gravest == Verdict::Different)
    return 1;
  return Gravest == Verdict::NotChecked ? 3 : 0;
}

} // namespace ksplit::measure

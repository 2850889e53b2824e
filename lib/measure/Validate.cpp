#include "measure/Validate.h"
#include "measure/Program.h"
#include "measure/Results.h"
#include "measure/Toolkit.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

namespace ksplit::measure {
namespace {

/// A cluster's login node has no GPU, yet a launcher there reaches one.
bool mayRunElsewhere(const ValidationRequest &Request) {
  return llvm::any_of(splitWords(Request.Run), [](llvm::StringRef Word) {
    return llvm::is_contained<llvm::StringRef>(
        {"srun", "mpirun", "mpiexec", "jsrun", "aprun", "flux"},
        llvm::sys::path::filename(Word));
  });
}

Validation compiledOnly(const ValidationRequest &Request) {
  Validation Result;
  Result.CompiledOnly = true;
  PassResult Nothing;
  Nothing.Detail = "there is no GPU";
  for (const std::string &Name : Request.Kernels)
    Result.Kernels.push_back(combine(Name, Nothing, Nothing));
  return Result;
}

/// Runs the passes one after the other, as each needs the GPU to itself.
llvm::Expected<Validation> runPasses(const ValidationRequest &Request,
                                     llvm::ArrayRef<Pass> Passes, bool HasGpu) {
  Validation Result;
  std::vector<Results> Found;
  for (const Pass &Build : Passes) {
    auto End = runProgram(Request, Build);
    if (!End)
      return End.takeError();
    auto Read = Results::read(Build, End->TimedOut);
    if (!Read)
      return Read.takeError();
    if (!HasGpu && !Read->hasLaunches())
      return compiledOnly(Request);
    Found.push_back(std::move(*Read));
    // A mismatch is the news, whatever became of the program afterwards.
    std::optional<Diagnostic> &Failure = End->Failure;
    if (!Failure || llvm::any_of(Found, std::mem_fn(&Results::hasMismatch)))
      continue;
    // Many programs fail a check of their own on a small input.
    if (End->Exited && Found.back().hasLaunches()) {
      Result.Warning = Failure;
      continue;
    }
    if (const std::string &Kernel = Found.back().interrupted(); !Kernel.empty())
      Failure->Remedy =
          "the split of '" + Kernel + "' was running; " + Failure->Remedy;
    return fail(*Failure);
  }
  Result.Device = Found.front().device();
  for (const std::string &Name : Request.Kernels)
    Result.Kernels.push_back(combine(Name, Found.front().resultFor(Name),
                                     Found.back().resultFor(Name)));
  return Result;
}

} // namespace

llvm::Expected<Validation> validate(const ValidationRequest &Request) {
  if (Request.Sources.empty() || Request.Build.empty() != Request.Run.empty())
    return fail("usage", "validation needs sources, and both or neither of "
                         "--build and --run");
  if (Request.Kernels.empty())
    return Validation();
  auto Workspace = TemporaryFolder::create();
  if (!Workspace)
    return Workspace.takeError();
  std::string Checker = joinPath(Workspace->path(), "libksplit-checker.so");
  bool HasGpu = hasGpu();
  bool WillRun = HasGpu || mayRunElsewhere(Request);

  std::vector<Pass> Passes;
  for (PassKind Kind :
       {WillRun ? PassKind::Strict : PassKind::Original, PassKind::UserFlags}) {
    auto Build = preparePass(Request, Kind, Workspace->path(), Checker);
    if (!Build)
      return Build.takeError();
    Passes.push_back(std::move(*Build));
  }
  std::vector<Task> Alongside;
  if (WillRun)
    Alongside.emplace_back([&] {
      return buildChecker(leadingSource(Request),
                          installedPath("share/ksplit/checker"), Checker);
    });
  if (llvm::Error Failure =
          buildPrograms(Request, Passes, std::move(Alongside)))
    return Failure;
  if (!WillRun)
    return compiledOnly(Request);
  return runPasses(Request, Passes, HasGpu);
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

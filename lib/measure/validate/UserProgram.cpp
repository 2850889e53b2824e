#include "measure/validate/UserProgram.h"
#include "measure/validate/Shim.h"
#include "toolchain/Compilations.h"
#include "toolchain/Flags.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace ksplit::measure {
namespace {

/// The last lines of \p Output, each on a new line, with the user's own paths.
std::string tailOf(llvm::StringRef Output, const Pass &Build,
                   llvm::StringRef Root) {
  constexpr size_t MostLines = 20;
  constexpr size_t MostColumns = 400;
  llvm::SmallVector<llvm::StringRef> Lines;
  Output.split(Lines, '\n', -1, false);
  std::string Tail;
  for (llvm::StringRef Line : llvm::ArrayRef(Lines).take_back(MostLines))
    Tail += "\n  " + llvm::join(llvm::split(Line, Build.Mirror), Root)
                         .substr(0, MostColumns);
  return Tail;
}

/// Of `timeout`, when it has sent SIGTERM or SIGKILL.
bool isTimeOut(int Status) { return Status == 124 || Status == 137; }

void keepDeadline(const ValidationRequest &Request, unsigned Shares,
                  Arguments &Words) {
  if (!Request.Deadline)
    return;
  std::chrono::duration<double> Left =
      *Request.Deadline - std::chrono::steady_clock::now();
  limitTo(Left / Shares, Words);
}

llvm::Error runBuildStep(llvm::Expected<Command> Step,
                         const ValidationRequest &Request, const Pass &Build) {
  if (!Step)
    return Step.takeError();
  keepDeadline(Request, 1, Step->Words);
  auto Ran = run(*Step);
  if (!Ran)
    return Ran.takeError();
  if (Ran->Status == 0)
    return llvm::Error::success();
  return fail(Problem::Build,
              "cannot build " + Build.Description +
                  tailOf(Ran->Output, Build, Request.Root),
              Request.Build.empty()
                  ? "name every source of the program, with its libraries "
                    "after --, or give --build and --run"
                  : "--build runs in a fresh copy of --root, which must hold "
                    "all that it reads; CMake build folders are not copied");
}

llvm::Error runAll(llvm::ArrayRef<Task> Tasks, unsigned Jobs) {
  std::vector<std::optional<Diagnostic>> Failures(Tasks.size());
  inParallel(Tasks.size(), Jobs, [&](size_t Index) {
    if (llvm::Error Failure = Tasks[Index]())
      Failures[Index] = toDiagnostic(std::move(Failure));
  });
  for (const auto &Failure : Failures)
    if (Failure)
      return fail(*Failure);
  return llvm::Error::success();
}

std::string objectOf(const Pass &Build, size_t Index) {
  return joinPath(Build.Folder, std::to_string(Index) + ".o");
}

llvm::Error compile(const ValidationRequest &Request, const Pass &Build,
                    size_t Index) {
  const toolchain::Compilation &How = Request.Sources[Index];
  Arguments Flags = toolchain::withMovedPaths(How.Flags, How.Folder,
                                              Request.Root, Build.Mirror);
  llvm::append_range(Flags, Request.ExtraFlags);
  llvm::append_values(Flags, "-c", inMirror(Build, Request.Root, How.Source),
                      "-o", objectOf(Build, Index));
  return runBuildStep(
      nvccCommand(How.Nvcc, Flags, How.Folder, Build.Strict, Build.Token),
      Request, Build);
}

llvm::Error link(const ValidationRequest &Request, const Pass &Build) {
  const toolchain::Compilation &How = leadingSource(Request);
  // Without -x, which would make sources of the objects.
  Arguments Flags = toolchain::withoutInputsAndOutputs(How.Flags);
  for (size_t Index = 0; Index < Request.Sources.size(); ++Index)
    Flags.push_back(objectOf(Build, Index));
  for (const std::string &Input : Request.LinkInputs)
    Flags.push_back(canonicalPath(Input));
  llvm::append_values(Flags, "-ldl", "-o", Build.program());
  return runBuildStep(
      nvccCommand(How.Nvcc, Flags, How.Folder, Build.Strict, Build.Token),
      Request, Build);
}

/// The current folder's place in the mirror. The user's commands never run
/// outside it, where they would build and run the original.
llvm::Expected<std::string> workingFolder(const ValidationRequest &Request,
                                          const Pass &Build) {
  std::string Current = canonicalPath(".");
  if (Request.Build.empty())
    return inMirror(Build, Request.Root, Current);
  if (!isWithin(Current, Request.Root))
    return Build.Mirror;
  std::string Copy =
      canonicalPath(relativePath(Current, Request.Root), Build.Mirror);
  if (auto Failure = llvm::sys::fs::create_directories(Copy))
    return llvm::createFileError(Copy, Failure);
  return Copy;
}

/// With the shim, which the run command needs too if it builds.
llvm::Expected<Command>
inPass(Arguments Words, const ValidationRequest &Request, const Pass &Build) {
  auto Folder = workingFolder(Request, Build);
  if (!Folder)
    return Folder.takeError();
  auto Environment =
      installShim(Build, leadingSource(Request).Nvcc, Request.ExtraFlags);
  if (!Environment)
    return Environment.takeError();
  Environment->push_back("PWD=" + *Folder);
  return Command{std::move(Words), *Folder, *Environment};
}

Arguments runWords(const ValidationRequest &Request, const Pass &Build) {
  Arguments Words;
  if (Request.Run.empty()) {
    Words.push_back(Build.program());
    llvm::append_range(Words, splitWords(Request.Args));
  } else {
    llvm::append_values(Words, "sh", "-c", Request.Run);
  }
  if (Request.TimeoutSeconds)
    limitTo(std::chrono::duration<double>(Request.TimeoutSeconds), Words);
  return Words;
}

} // namespace

const toolchain::Compilation &leadingSource(const ValidationRequest &Request) {
  auto First = llvm::find_if(Request.Sources, toolchain::isCudaSource);
  return First == Request.Sources.end() ? Request.Sources.front() : *First;
}

llvm::Error buildPrograms(const ValidationRequest &Request,
                          llvm::ArrayRef<Pass> Passes,
                          std::vector<Task> Alongside) {
  std::vector<Task> First = std::move(Alongside);
  std::vector<Task> Second;
  for (const Pass &Build : Passes) {
    if (!Request.Build.empty()) {
      First.emplace_back([&] {
        llvm::Error Failure =
            runBuildStep(inPass({"sh", "-c", Request.Build}, Request, Build),
                         Request, Build);
        // Only now, or the build could write over the user's own ../bin.
        linkSurroundings(Build, Request.Root);
        return Failure;
      });
      continue;
    }
    linkSurroundings(Build, Request.Root);
    for (size_t Index = 0; Index < Request.Sources.size(); ++Index)
      First.emplace_back([&, Index] { return compile(Request, Build, Index); });
    Second.emplace_back([&] { return link(Request, Build); });
  }
  if (llvm::Error Failure = runAll(First, Request.Jobs))
    return Failure;
  return runAll(Second, Request.Jobs);
}

llvm::Expected<Command> runCommand(const ValidationRequest &Request,
                                   const Pass &Build) {
  auto Folder = workingFolder(Request, Build);
  if (!Folder)
    return Folder.takeError();
  return Command{runWords(Request, Build), *Folder};
}

llvm::Expected<Ending> runProgram(const ValidationRequest &Request,
                                  const Pass &Build, unsigned Runs) {
  auto Program = inPass(runWords(Request, Build), Request, Build);
  if (!Program)
    return Program.takeError();
  keepDeadline(Request, Runs, Program->Words);
  auto Ran = run(*Program);
  if (!Ran)
    return Ran.takeError();
  return endingOf(*Ran, Request, Build);
}

Ending endingOf(const Outcome &Ran, const ValidationRequest &Request,
                const Pass &Build) {
  if (Ran.Status == 0)
    return {};
  // A shell reports a signal as 128 and its number.
  constexpr int FirstSignalStatus = 128;
  bool TimedOut =
      (Request.TimeoutSeconds || Request.Deadline) && isTimeOut(Ran.Status);
  std::string How = "exited with status " + std::to_string(Ran.Status);
  if (TimedOut)
    How = "did not end within " + std::to_string(Request.TimeoutSeconds) + " s";
  else if (Ran.Status < 0)
    How = "crashed";
  return {
      Diagnostic{{},
                 Problem::Run,
                 "the program " + How + " while checking " + Build.Description +
                     tailOf(Ran.Output, Build, Request.Root),
                 TimedOut ? "run a smaller problem, or allow more time"
                          : "see that it runs there without ksplit, with these "
                            "arguments"},
      TimedOut, !TimedOut && Ran.Status > 0 && Ran.Status < FirstSignalStatus};
}

} // namespace ksplit::measure

#include "measure/validate/UserProgram.h"
#include "measure/validate/Workshop.h"
#include "toolchain/Compilations.h"
#include "toolchain/Flags.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

namespace ksplit::measure {
namespace {

/// The last lines of \p Output, each on a new line, with the user's own paths.
std::string tailOf(llvm::StringRef Output, llvm::StringRef Mirror,
                   llvm::StringRef Root) {
  constexpr size_t MostLines = 20;
  constexpr size_t MostColumns = 400;
  llvm::SmallVector<llvm::StringRef> Lines;
  Output.split(Lines, '\n', -1, false);
  std::string Tail;
  for (llvm::StringRef Line : llvm::ArrayRef(Lines).take_back(MostLines))
    Tail += "\n  " +
            llvm::join(llvm::split(Line, Mirror), Root).substr(0, MostColumns);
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

PassFlags flagsOf(const ValidationRequest &Request, const Pass &Build) {
  return {Build.Strict, Build.Token, Request.ExtraFlags};
}

llvm::Error runNvcc(const toolchain::Compilation &How, Arguments Flags,
                    const ValidationRequest &Request, const Pass &Build) {
  auto Step = commandInPass({{}, How.Nvcc, std::move(Flags), How.Folder},
                            flagsOf(Request, Build));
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
                  tailOf(Ran->Output, Build.Mirror, Request.Root),
              "name every source of the program, with its libraries after --, "
              "or give --build and --run");
}

/// Has the build find the nvcc that ksplit has read the sources with.
Arguments environmentWith(const std::string &Nvcc) {
  Arguments Settings = {"CUDACXX=" + Nvcc, "NVCC=" + Nvcc};
  if (auto Usual = llvm::sys::findProgramByName("nvcc");
      !Usual || canonicalPath(*Usual) != canonicalPath(Nvcc))
    Settings.push_back("PATH=" + parentPath(Nvcc) + ":" +
                       llvm::sys::Process::GetEnv("PATH").value_or(""));
  return Settings;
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
  llvm::append_values(Flags, "-c", inMirror(Build, Request.Root, How.Source),
                      "-o", objectOf(Build, Index));
  return runNvcc(How, Flags, Request, Build);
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
  return runNvcc(How, Flags, Request, Build);
}

std::string workingFolder(const ValidationRequest &Request, const Pass &Build) {
  if (Request.Build.empty())
    return inMirror(Build, Request.Root, canonicalPath("."));
  return Workshop(Build.Folder, Request.Root, Request.Build).workingFolder();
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

llvm::Expected<std::string> buildIn(Workshop &Shop, const BuildOrder &Order,
                                    const std::string &Description,
                                    const std::string &Root) {
  auto Ran = Shop.build(Order);
  if (!Ran)
    return Ran.takeError();
  if (Ran->Status == 0)
    return llvm::join(llvm::split(Ran->Output, Shop.mirror()), Root);
  return fail(Problem::Build,
              "cannot build " + Description +
                  tailOf(Ran->Output, Shop.mirror(), Root),
              "--build runs in a fresh copy of --root, which must hold all "
              "that it reads; CMake build folders are not copied");
}

llvm::Error buildPrograms(const ValidationRequest &Request,
                          llvm::ArrayRef<Pass> Passes,
                          std::vector<Task> Alongside) {
  std::vector<Task> First = std::move(Alongside);
  std::vector<Task> Second;
  for (const Pass &Build : Passes) {
    if (!Request.Build.empty()) {
      First.emplace_back([&] {
        BuildOrder Order{Build.Changes, flagsOf(Request, Build),
                         Request.IsLearned
                             ? Arguments()
                             : environmentWith(leadingSource(Request).Nvcc),
                         Request.Deadline};
        return buildIn(*Build.Shop, Order, Build.Description, Request.Root)
            .takeError();
      });
      continue;
    }
    linkSurroundings(Request.Root, Build.Mirror);
    for (size_t Index = 0; Index < Request.Sources.size(); ++Index)
      First.emplace_back([&, Index] { return compile(Request, Build, Index); });
    Second.emplace_back([&] { return link(Request, Build); });
  }
  if (llvm::Error Failure = runAll(First, Request.Jobs))
    return Failure;
  return runAll(Second, Request.Jobs);
}

Command runCommand(const ValidationRequest &Request, const Pass &Build) {
  return {runWords(Request, Build), workingFolder(Request, Build)};
}

llvm::Expected<Ending> runProgram(const ValidationRequest &Request,
                                  const Pass &Build, unsigned Runs) {
  Command Program = runCommand(Request, Build);
  keepDeadline(Request, Runs, Program.Words);
  Program.Environment = {"PWD=" + Program.Folder};
  auto Ran = Build.Shop ? Build.Shop->runClean(Program.Words) : run(Program);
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
                     tailOf(Ran.Output, Build.Mirror, Request.Root),
                 TimedOut ? "run a smaller problem, or allow more time"
                          : "see that it runs there without ksplit, with these "
                            "arguments"},
      TimedOut, !TimedOut && Ran.Status > 0 && Ran.Status < FirstSignalStatus};
}

} // namespace ksplit::measure

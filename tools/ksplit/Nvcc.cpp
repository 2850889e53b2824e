#include "Subcommands.h"
#include "driver/BuildStep.h"
#include "driver/Launcher.h"
#include "toolchain/Flags.h"
#include "toolchain/Interception.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

namespace ksplit::tool {

llvm::ArrayRef<std::string> leadingOptions(llvm::ArrayRef<std::string> Words) {
  return Words.take_while(
      [](const std::string &Word) { return Word.starts_with("-"); });
}

/// As a shell would find it, or else by CUDACXX.
static llvm::Expected<std::string> locateNvcc(const std::string &Word) {
  if (Word != "nvcc")
    return namedPath(Word);
  if (auto Path = llvm::sys::findProgramByName(Word))
    return *Path;
  return toolchain::findNvcc();
}

static int compileAsItIs(const Launch &Job) {
  if (!Job.Pass)
    return failWith(become(Job.Call.command()));
  auto Ran = Job.compile(Job.Call);
  return Ran ? Ran->replay() : failWith(Ran.takeError());
}

int nvcc(const Arguments &Words) {
  toolchain::endInterception();
  llvm::ArrayRef<std::string> Given = leadingOptions(Words);
  llvm::ArrayRef<std::string> Programs =
      llvm::ArrayRef(Words).drop_front(Given.size());
  llvm::ArrayRef<std::string> Compiler = toolchain::fromNvccOn(Programs);
  Launch Job{{Programs.drop_back(Compiler.size()), "", Compiler.drop_front(),
              canonicalPath(".")},
             measure::PassCompiler::find()};
  if (llvm::Error Failure =
          locateNvcc(Compiler.front()).moveInto(Job.Call.Nvcc))
    return failWith(std::move(Failure));

  // nvcc says itself what is wrong with an options file.
  Launch Expanded = Job;
  if (llvm::errorToBool(toolchain::expandOptionsFiles(Job.Call.Flags, ".")
                            .moveInto(Expanded.Call.Flags)))
    return compileAsItIs(Job);
  // The CMake package has split the target already, with options of its own.
  bool IsPrepared = Given.size() == 2 && Given[0].starts_with("--prepared=") &&
                    Given[1].starts_with("--root=");
  if (auto Subject = Expanded.Call.subjectOfRule();
      Subject && !Job.Pass && !IsPrepared)
    Expanded.RuleOnly = std::exchange(Expanded.Call, *Subject);
  if (Expanded.Call.cudaSources().empty())
    return compileAsItIs(Job);
  Job = std::move(Expanded);
  if (Job.Pass)
    Job.Pass->note(Job.Call);
  if (Job.Pass && !Job.Pass->splits())
    return compileAsItIs(Job);

  if (IsPrepared) {
    auto PathIn = [](llvm::StringRef Option) {
      return canonicalPath(Option.split('=').second);
    };
    Job.Call = withPrepared(Job.Call, PathIn(Given[0]), PathIn(Given[1]));
    return compileAsItIs(Job);
  }

  Arguments Own = Given;
  llvm::append_range(
      Own,
      splitWords(llvm::sys::Process::GetEnv("KSPLIT_OPTIONS").value_or("")));
  Arguments Step = launchStepWords(Job.Call, Own, "step");
  Step.insert(Step.begin(), "ksplit");
  std::variant<Options, ExitStatus> Parsed = parseOptions(llvm::map_to_vector(
      Step, [](const std::string &Word) { return Word.c_str(); }));
  if (const Options *Invocation = std::get_if<Options>(&Parsed))
    return splitAndCompile(Job, Own, *Invocation);
  return std::get<ExitStatus>(Parsed);
}

} // namespace ksplit::tool

#include "Subcommands.h"
#include "driver/LaunchStep.h"
#include "measure/validate/Workshop.h"
#include "support/Transaction.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"

static int runCommand(ksplit::tool::Options Invocation) {
  using namespace ksplit::tool;
  if (!Invocation.LaunchStepFile.empty())
    return runLaunchStep(Invocation);
  bool RunsProgram = Invocation.Command == Subcommand::Validate ||
                     Invocation.Command == Subcommand::Tune;
  if (Invocation.LearnsFromBuild || (RunsProgram && !Invocation.Build.empty()))
    if (llvm::Error Failure = ksplit::measure::Workshop::temporary(
                                  Invocation.Asked.Root, Invocation.Build)
                                  .moveInto(Invocation.Shop))
      return failWith(std::move(Failure));
  if (llvm::Error Failure = ksplit::recoverFolder(Invocation.Asked.Root))
    return failWith(std::move(Failure));
  switch (Invocation.Command) {
  case Subcommand::Report:
    return report(Invocation);
  case Subcommand::Split:
    return split(Invocation);
  case Subcommand::Validate:
    return validate(Invocation);
  case Subcommand::Tune:
    return tune(Invocation);
  }
  return WrongUsage;
}

int main(int Count, const char **Words) {
  using namespace ksplit::tool;
  llvm::InitLLVM Start(Count, Words);
  llvm::setBugReportMsg(
      "ksplit crashed. Please report this, with the input.\n");
  llvm::ArrayRef<const char *> All(Words, Count);
  ksplit::Arguments Given(All.begin() + 1, All.end());
  llvm::StringRef First = Given.empty() ? "" : Given.front().c_str();
  if (First == "build")
    return build({Given.begin() + 1, Given.end()});
  if (!llvm::is_contained({"report", "split", "validate", "tune"}, First) &&
      !ksplit::toolchain::fromNvccOn(
           llvm::ArrayRef(Given).drop_front(leadingOptions(Given).size()))
           .empty())
    return nvcc(Given);

  std::variant<Options, ExitStatus> Parsed = parseOptions(All);
  const Options *Invocation = std::get_if<Options>(&Parsed);
  if (!Invocation)
    return std::get<ExitStatus>(Parsed);
  return ksplit::withDeepStacks([&] { return runCommand(*Invocation); });
}

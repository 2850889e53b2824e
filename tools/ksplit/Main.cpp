#include "Subcommands.h"
#include "driver/BuildStep.h"
#include "measure/validate/Validate.h"
#include "support/Transaction.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"

static int runCommand(const ksplit::tool::Options &Invocation) {
  using namespace ksplit::tool;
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
  if (All.size() > 1 && llvm::StringRef(All[1]) == "nvcc-shim")
    return ksplit::measure::runNvccShim({All.begin() + 2, All.end()});
  if (All.size() > 1 && llvm::StringRef(All[1]) == "launch-compiler")
    return launchCompiler({All.begin() + 2, All.end()});

  std::variant<Options, ExitStatus> Parsed = parseOptions(All);
  const Options *Invocation = std::get_if<Options>(&Parsed);
  if (!Invocation)
    return std::get<ExitStatus>(Parsed);
  return ksplit::withDeepStacks([&] { return runCommand(*Invocation); });
}

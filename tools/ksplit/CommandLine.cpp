#include "Configuration.h"
#include "Subcommands.h"
#include "support/Log.h"
#include "support/Progress.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace ksplit::tool {

namespace {

constexpr const char *Overview = R"(splits heavy CUDA kernels into lighter ones

  ksplit report   app.cu -- -arch=sm_90
  ksplit split    app.cu --diff -- -arch=sm_90
  ksplit split    src -p build --out split
  ksplit split    . -p build --interactive
  ksplit split    . --undo
  ksplit validate app.cu --args '1000000' -- -arch=sm_90
  ksplit tune     app.cu --args '1000000' -- -arch=sm_90

nvcc's flags follow --, or come from compile_commands.json.
The nearest .ksplit file sets defaults; --dump-config shows them.
`// ksplit: cut` asks for a cut; `// ksplit: skip` leaves a kernel alone.
Exit status: 0 done; 1 a mismatch, a refused cut or bad input; 2 wrong usage;
3 nothing could be checked.
)";

llvm::Error wrong(const llvm::Twine &Message) {
  return fail(Problem::Usage, Message, "see `ksplit --help`");
}

llvm::Expected<search::Wishes> readWishes(const Flags &Given) {
  search::Wishes Asked{canonicalPath(Given.Root),
                       {},
                       {},
                       Given.Force,
                       Given.Jobs,
                       {Given.BlockSize, Given.MostRegisters, Given.SliceBlocks,
                        Given.SliceIterations},
                       static_cast<bool>(Given.Tune),
                       Given.Adaptive};
  // ptxas raises a lower cap to its own least.
  for (auto [Flag, Least, Most] :
       {std::tuple(&Given.BlockSize, 1U, 1024U),
        {&Given.MostRegisters, 24U, toolchain::MostRegisters},
        {&Given.SliceBlocks, 1U, 1U << 30},
        {&Given.SliceIterations, 1U, 1U << 30}})
    if ((Flag->getNumOccurrences() || *Flag != 0) &&
        (*Flag < Least || *Flag > Most))
      return wrong("--" + Flag->ArgStr + " must be from " + llvm::Twine(Least) +
                   " to " + llvm::Twine(Most));
  if (!llvm::sys::fs::is_directory(Asked.Root))
    return wrong("--root '" + Given.Root + "' is no folder");
  for (const std::string &Each : Given.Kernels) {
    auto Pattern = llvm::GlobPattern::create(Each);
    if (!Pattern)
      return wrong("--kernel '" + Each +
                   "': " + llvm::toString(Pattern.takeError()));
    Asked.Kernels.push_back(std::move(*Pattern));
  }
  for (llvm::StringRef Each : Given.Cuts) {
    auto [File, Number] = Each.rsplit(':');
    Location Where{canonicalPath(File), 0, 1};
    if (File.empty() || Number.getAsInteger(10, Where.Line) || Where.Line == 0)
      return wrong("--cut takes FILE:LINE, not '" + Each + "'");
    if (!llvm::sys::fs::exists(Where.File))
      Where.File = canonicalPath(File, Asked.Root);
    if (!llvm::sys::fs::exists(Where.File))
      return wrong("--cut names '" + File + "', but there is no such file");
    Asked.Cuts.push_back(Where);
  }
  return Asked;
}

llvm::Expected<std::vector<WarningRule>> readWarningRules(const Flags &Given) {
  std::vector<WarningRule> Rules;
  for (llvm::StringRef Each : llvm::split(Given.WarningsAsErrors, ',')) {
    Each = Each.trim();
    bool IsError = !Each.consume_front("-");
    Each.consume_front("ksplit-");
    auto Pattern = llvm::GlobPattern::create(Each);
    if (!Pattern)
      return wrong("--warnings-as-errors '" + Each +
                   "': " + llvm::toString(Pattern.takeError()));
    Rules.push_back({std::move(*Pattern), IsError});
  }
  return Rules;
}

llvm::Error checkUsage(const Flags &Given) {
  if (!Given.Report && !Given.Split && !Given.Validate && !Given.Tune)
    return wrong("name a command: report, split, validate or tune");
  if (Given.Paths.empty())
    return wrong("name a file or a folder");
  bool HasPlace = Given.InPlace || !Given.Out.empty();
  int Ways = Given.InPlace + !Given.Out.empty() + Given.Diff +
             (Given.Interactive && !HasPlace) + !Given.Fixes.empty() +
             Given.Undo + !Given.BuildStep.empty();
  if (Given.Split && Ways != 1)
    return wrong("split takes one of --out DIR, --in-place, --diff, "
                 "--interactive, --export-fixes FILE and --undo");
  if (Given.Output == Format::Html && !Given.Report)
    return wrong("only report has --format html");
  if (Given.Build.empty() != Given.Run.empty() ||
      (!Given.Args.empty() && !Given.Run.empty()))
    return wrong("a program is run with --args, or with --build and --run");
  if (Given.Budget && !Given.Steps.empty())
    return wrong("--budget cannot bound the runs of --steps; --timeout can");
  return llvm::Error::success();
}

llvm::Error readOptions(const Flags &Given, Options &Out) {
  if (llvm::Error Failure = checkUsage(Given))
    return Failure;
  auto PathOf = [](const std::string &Flag) {
    return Flag.empty() ? "" : canonicalPath(Flag);
  };
  Out.Command = Given.Report  ? Subcommand::Report
                : Given.Split ? Subcommand::Split
                : Given.Tune  ? Subcommand::Tune
                              : Subcommand::Validate;
  Out.Sources = {{Given.Paths.begin(), Given.Paths.end()},
                 Given.Nvcc,
                 Given.BuildFolder,
                 Given.Target};
  Out.Output = Given.Output;
  Out.IsQuiet = Given.Quiet;
  Out.OutFolder = PathOf(Given.Out);
  Out.Diff = Given.Diff;
  Out.IsInteractive = Given.Interactive;
  Out.Undoes = Given.Undo;
  Out.FixesFile = PathOf(Given.Fixes);
  Out.BuildStepFolder = PathOf(Given.BuildStep);
  Out.Args = Given.Args;
  Out.Build = Given.Build;
  Out.Run = Given.Run;
  Out.TimeoutSeconds = Given.Timeout;
  Out.BudgetSeconds = Given.Budget;
  Out.PlanFile = PathOf(Given.PlanFile);
  Out.StepsFolder = PathOf(Given.Steps);
  if (llvm::Error Failure = readWarningRules(Given).moveInto(Out.WarningRules))
    return Failure;
  return readWishes(Given).moveInto(Out.Asked);
}

} // namespace

std::variant<Options, ExitStatus>
parseOptions(llvm::ArrayRef<const char *> Words) {
  // Patterns refer to the flags' text.
  static Flags Given;
  for (cl::SubCommand *Each : {&cl::SubCommand::getTopLevel(), &Given.Report,
                               &Given.Split, &Given.Validate, &Given.Tune})
    cl::HideUnrelatedOptions(Given.Own, *Each);
  cl::SetVersionPrinter(
      [](llvm::raw_ostream &Out) { Out << "ksplit " KSPLIT_VERSION "\n"; });

  auto Own =
      Words.take_until([](llvm::StringRef Word) { return Word == "--"; });
  if (!cl::ParseCommandLineOptions(static_cast<int>(Own.size()), Own.data(),
                                   Overview, &llvm::errs()))
    return WrongUsage;
  if (Own.size() < Words.size())
    Given.Nvcc.emplace(Words.begin() + Own.size() + 1, Words.end());

  auto Stop = [](llvm::Error Failure, ExitStatus Status) {
    print(llvm::errs(), Severity::Error, toDiagnostic(std::move(Failure)));
    return Status;
  };
  Options Read;
  Read.ConfigurationFile =
      findConfiguration(Given.Paths.empty() ? "." : Given.Paths.front());
  if (!Read.ConfigurationFile.empty())
    if (llvm::Error Failure = applyConfiguration(Read.ConfigurationFile, Given))
      return Stop(std::move(Failure), Failed);
  if (Given.DumpConfiguration) {
    printConfiguration(llvm::outs(), Given);
    return Done;
  }
  if (llvm::Error Failure = readOptions(Given, Read))
    return Stop(std::move(Failure), WrongUsage);
  setVerbose(Given.Verbose);
  setShowsProgress(!Given.Quiet && !Given.Verbose);
  return Read;
}

} // namespace ksplit::tool

#include "Configuration.h"
#include "Subcommands.h"
#include "driver/Launcher.h"
#include "plan/Constants.h"
#include "support/Log.h"
#include "support/Progress.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace ksplit::tool {

namespace {

constexpr const char *Overview = R"(splits heavy CUDA kernels into lighter ones

  ksplit tune     --build make --run './app input'
  ksplit build    make -j8        splits in each nvcc that a command starts
  ksplit nvcc     -c app.cu       the same, as a launcher like ccache

  ksplit report   app.cu -- -arch=sm_90
  ksplit split    app.cu --diff -- -arch=sm_90
  ksplit split    src -p build --out split
  ksplit split    . -p build --interactive
  ksplit split    . --undo
  ksplit validate app.cu --args '1000000' -- -arch=sm_90
  ksplit tune     app.cu --args '1000000' -- -arch=sm_90

nvcc's flags follow --, or come from --build or compile_commands.json.
The nearest .ksplit file sets defaults; --dump-config shows them.
`// ksplit: cut` asks for a cut, and `// ksplit: sort KEY` for sorted threads.
`// ksplit: skip` leaves a kernel alone.
Exit status: 0 done; 1 a mismatch, a refused cut or bad input; 2 wrong usage;
3 nothing could be checked.
)";

llvm::Error wrong(const llvm::Twine &Message) {
  return fail(Problem::Usage, Message, "see `ksplit --help`");
}

llvm::Expected<search::Wishes> readWishes(const Flags &Parsed) {
  search::Wishes Asked{canonicalPath(Parsed.Root),
                       {},
                       {},
                       Parsed.Force,
                       Parsed.Jobs,
                       {Parsed.BlockSize, Parsed.MostRegisters,
                        Parsed.SliceBlocks, Parsed.SliceIterations},
                       static_cast<bool>(Parsed.Tune),
                       Parsed.Adaptive};
  if (Parsed.Tune && Parsed.Budget)
    Asked.Deadline = std::chrono::steady_clock::now() +
                     std::chrono::seconds(Parsed.Budget.getValue());
  // ptxas raises a lower cap to its own least.
  for (auto [Flag, Least, Most] :
       {std::tuple(&Parsed.BlockSize, 1U, 1024U),
        {&Parsed.MostRegisters, 24U, toolchain::MostRegisters},
        {&Parsed.SliceBlocks, 1U, 1U << 30},
        {&Parsed.SliceIterations, 1U, 1U << 30}})
    if ((Flag->getNumOccurrences() || *Flag != 0) &&
        (*Flag < Least || *Flag > Most))
      return wrong("--" + Flag->ArgStr + " must be from " + llvm::Twine(Least) +
                   " to " + llvm::Twine(Most));
  if (!llvm::sys::fs::is_directory(Asked.Root))
    return wrong("--root '" + Parsed.Root + "' is no folder");
  for (const std::string &Glob : Parsed.Kernels) {
    auto Pattern = llvm::GlobPattern::create(Glob);
    if (!Pattern)
      return wrong("--kernel '" + Glob +
                   "': " + llvm::toString(Pattern.takeError()));
    Asked.Kernels.push_back(std::move(*Pattern));
  }
  for (const std::string &Text : Parsed.Assumed)
    if (llvm::Error Fault =
            plan::parseConstants(Text).moveInto(Asked.Assumed.emplace_back()))
      return wrong("--assume " + llvm::toString(std::move(Fault)));
  for (llvm::StringRef Word : Parsed.Cuts) {
    auto [File, Number] = Word.rsplit(':');
    Location Where{canonicalPath(File), 0, 1};
    if (File.empty() || Number.getAsInteger(10, Where.Line) || Where.Line == 0)
      return wrong("--cut takes FILE:LINE, not '" + Word + "'");
    if (!llvm::sys::fs::exists(Where.File))
      Where.File = canonicalPath(File, Asked.Root);
    if (!llvm::sys::fs::exists(Where.File))
      return wrong("--cut names '" + File + "', but there is no such file");
    Asked.Cuts.push_back(Where);
  }
  return Asked;
}

llvm::Expected<std::vector<WarningRule>> readWarningRules(const Flags &Parsed) {
  std::vector<WarningRule> Rules;
  for (llvm::StringRef Word : llvm::split(Parsed.WarningsAsErrors, ',')) {
    Word = Word.trim();
    bool IsError = !Word.consume_front("-");
    Word.consume_front("ksplit-");
    auto Pattern = llvm::GlobPattern::create(Word);
    if (!Pattern)
      return wrong("--warnings-as-errors '" + Word +
                   "': " + llvm::toString(Pattern.takeError()));
    Rules.push_back({std::move(*Pattern), IsError});
  }
  return Rules;
}

/// With a PATH, `validate` and `tune` take the flags as the others do. The
/// .ksplit file's command alone starts no build then.
bool learnsFromBuild(const Flags &Parsed) {
  if (Parsed.Build.empty() || Parsed.Undo)
    return false;
  return Parsed.Paths.empty() ||
         ((Parsed.Report || Parsed.Split) && Parsed.Build.getNumOccurrences());
}

llvm::Error checkUsage(const Flags &Parsed) {
  if (!Parsed.Report && !Parsed.Split && !Parsed.Validate && !Parsed.Tune)
    return wrong(
        "name a command: tune, build, nvcc, report, split or validate");
  if (Parsed.Paths.empty() && !learnsFromBuild(Parsed))
    return wrong("name a file or a folder, or give --build");
  if (learnsFromBuild(Parsed) && Parsed.HasDashes)
    return wrong("the flags come from --build here, so none follow --");
  bool HasPlace = Parsed.InPlace || !Parsed.Out.empty();
  int Ways = Parsed.InPlace + !Parsed.Out.empty() + Parsed.Diff +
             (Parsed.Interactive && !HasPlace) + !Parsed.Fixes.empty() +
             Parsed.Undo + !Parsed.BuildStep.empty() +
             !Parsed.LaunchStep.empty();
  if (Parsed.Split && Ways != 1)
    return wrong("split takes one of --out DIR, --in-place, --diff, "
                 "--interactive, --export-fixes FILE and --undo");
  if (Parsed.Output == Format::Html && !Parsed.Report)
    return wrong("only report has --format html");
  if ((Parsed.Validate || Parsed.Tune) &&
      (Parsed.Build.empty() != Parsed.Run.empty() ||
       (!Parsed.Args.empty() && !Parsed.Run.empty())))
    return wrong("a program is run with --args, or with --build and --run");
  if (Parsed.Budget && !Parsed.Steps.empty())
    return wrong("--budget cannot bound the runs of --steps; --timeout can");
  return llvm::Error::success();
}

llvm::Error readOptions(const Flags &Parsed, Options &Out) {
  if (llvm::Error Failure = checkUsage(Parsed))
    return Failure;
  auto PathOf = [](const std::string &Flag) {
    return Flag.empty() ? "" : canonicalPath(Flag);
  };
  Out.Command = Parsed.Report  ? Subcommand::Report
                : Parsed.Split ? Subcommand::Split
                : Parsed.Tune  ? Subcommand::Tune
                               : Subcommand::Validate;
  Out.Sources = {{Parsed.Paths.begin(), Parsed.Paths.end()},
                 Parsed.Nvcc,
                 Parsed.BuildFolder,
                 Parsed.Target};
  Out.Output = Parsed.Output;
  Out.IsQuiet = Parsed.Quiet;
  Out.OutFolder = PathOf(Parsed.Out);
  Out.Diff = Parsed.Diff;
  Out.IsInteractive = Parsed.Interactive;
  Out.Undoes = Parsed.Undo;
  Out.FixesFile = PathOf(Parsed.Fixes);
  Out.BuildStepFolder = PathOf(Parsed.BuildStep);
  Out.LaunchStepFile = PathOf(Parsed.LaunchStep);
  Out.LearnsFromBuild = learnsFromBuild(Parsed);
  Out.Args = Parsed.Args;
  Out.Build = Parsed.Build;
  Out.Run = Parsed.Run;
  Out.TimeoutSeconds = Parsed.Timeout;
  Out.PlanFile = PathOf(Parsed.PlanFile);
  Out.StepsFolder = PathOf(Parsed.Steps);
  if (llvm::Error Failure = readWarningRules(Parsed).moveInto(Out.WarningRules))
    return Failure;
  return readWishes(Parsed).moveInto(Out.Asked);
}

} // namespace

std::variant<Options, ExitStatus>
parseOptions(llvm::ArrayRef<const char *> Words) {
  // Patterns refer to the flags' text.
  static Flags Parsed;
  for (cl::SubCommand *Command :
       {&cl::SubCommand::getTopLevel(), &Parsed.Report, &Parsed.Split,
        &Parsed.Validate, &Parsed.Tune})
    cl::HideUnrelatedOptions(Parsed.Own, *Command);
  cl::SetVersionPrinter(
      [](llvm::raw_ostream &Out) { Out << "ksplit " KSPLIT_VERSION "\n"; });

  auto Own =
      Words.take_until([](llvm::StringRef Word) { return Word == "--"; });
  if (!cl::ParseCommandLineOptions(static_cast<int>(Own.size()), Own.data(),
                                   Overview, &llvm::errs()))
    return WrongUsage;
  Parsed.HasDashes = Own.size() < Words.size();
  if (Parsed.HasDashes)
    Parsed.Nvcc.emplace(Words.begin() + Own.size() + 1, Words.end());

  auto Stop = [](llvm::Error Failure, ExitStatus Status) {
    print(llvm::errs(), Severity::Error, toDiagnostic(std::move(Failure)));
    return Status;
  };
  Options Read;
  Read.ConfigurationFile =
      findConfiguration(Parsed.Paths.empty() ? "." : Parsed.Paths.front());
  if (!Read.ConfigurationFile.empty())
    if (llvm::Error Failure =
            applyConfiguration(Read.ConfigurationFile, Parsed))
      return Stop(std::move(Failure), Failed);
  if (!Parsed.LaunchStep.empty() && !Parsed.Paths.empty()) {
    if (Parsed.Root == "." && !Parsed.Root.getNumOccurrences())
      Parsed.Root = findRoot(Parsed.Paths.front());
    // The build has jobs of its own.
    if (Parsed.Jobs == 0)
      Parsed.Jobs = 2;
  }
  if (Parsed.DumpConfiguration) {
    printConfiguration(llvm::outs(), Parsed);
    return Done;
  }
  if (llvm::Error Failure = readOptions(Parsed, Read))
    return Stop(std::move(Failure), WrongUsage);
  setVerbose(Parsed.Verbose);
  setShowsProgress(!Parsed.Quiet && !Parsed.Verbose &&
                   Parsed.LaunchStep.empty());
  return Read;
}

} // namespace ksplit::tool

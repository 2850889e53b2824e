#include "Options.h"
#include "support/Log.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"

namespace ksplit::tool {
namespace cl = llvm::cl;

namespace {

constexpr const char *Overview = R"(splits heavy CUDA kernels into lighter ones

  ksplit report   app.cu -- -arch=sm_90
  ksplit split    app.cu --diff -- -arch=sm_90
  ksplit split    src -p build --out split
  ksplit validate app.cu --args '1000000' -- -arch=sm_90
  ksplit tune     app.cu --args '1000000' -- -arch=sm_90

nvcc's flags follow --, or come from compile_commands.json.
`// ksplit: cut` asks for a cut; `// ksplit: skip` leaves a kernel alone.
Exit status: 0 done; 1 a mismatch, a refused cut or bad input; 2 wrong usage;
3 nothing could be checked.
)";

struct Flags {
  cl::OptionCategory Own{"ksplit options"};
  cl::SubCommand Report{"report",
                        "List the kernels, and the split that each would get"};
  cl::SubCommand Split{"split", "Write the split sources"};
  cl::SubCommand Validate{"validate",
                          "Compare the splits with the originals on the GPU"};
  cl::SubCommand Tune{"tune",
                      "Measure many plans on the GPU, and store the best"};
  cl::SubCommandGroup All{&Report, &Split, &Validate, &Tune};
  cl::SubCommandGroup Running{&Validate, &Tune};

  cl::list<std::string> Paths{cl::Positional,
                              cl::desc("PATH... [-- NVCC FLAGS]"), cl::sub(All),
                              cl::cat(Own)};
  cl::opt<std::string> BuildFolder{
      "p", cl::desc("The folder with compile_commands.json"),
      cl::value_desc("DIR"), cl::sub(All), cl::cat(Own)};
  cl::opt<std::string> Root{
      "root",
      cl::desc("What may be rewritten (default: the current folder)"),
      cl::value_desc("DIR"),
      cl::init("."),
      cl::sub(All),
      cl::cat(Own)};
  cl::list<std::string> Kernels{
      "kernel", cl::desc("Only the kernels whose names match"),
      cl::value_desc("GLOB"), cl::sub(All), cl::cat(Own)};
  cl::list<std::string> Cuts{
      "cut", cl::desc("Cut before the first statement from this line on"),
      cl::value_desc("FILE:LINE"), cl::sub(All), cl::cat(Own)};
  cl::opt<bool> Force{
      "force", cl::desc("Split where no gain is predicted, and at any size"),
      cl::sub(All), cl::cat(Own)};
  cl::opt<std::string> PlanFile{
      "plan", cl::desc("The plan file (default: ksplit.plan.yaml in the root)"),
      cl::value_desc("FILE"), cl::sub(All), cl::cat(Own)};
  cl::opt<unsigned> Budget{
      "budget", cl::desc("End after this long, with the best found so far"),
      cl::value_desc("SECONDS"), cl::sub(Tune), cl::cat(Own)};
  cl::opt<bool> Adaptive{
      "adaptive",
      cl::desc("Have each wrapper time both versions, and keep the faster"),
      cl::sub(Report), cl::sub(Split), cl::cat(Own)};
  cl::opt<unsigned> BlockSize{
      "block-size",
      cl::desc("The threads in a block, where the launches do not show it"),
      cl::value_desc("N"), cl::sub(All), cl::cat(Own)};
  cl::opt<unsigned> MostRegisters{
      "max-registers", cl::desc("Make every stage fit this many registers"),
      cl::value_desc("N"), cl::sub(All), cl::cat(Own)};
  cl::opt<unsigned> SliceBlocks{
      "slice-blocks", cl::desc("Launch at most this many blocks at a time"),
      cl::value_desc("N"), cl::sub(All), cl::cat(Own)};
  cl::opt<unsigned> SliceIterations{
      "slice-iterations",
      cl::desc("End each launch after this many loop iterations"),
      cl::value_desc("N"), cl::sub(All), cl::cat(Own)};
  cl::opt<unsigned> Jobs{
      "j",
      cl::desc("Compilations at a time (default: one for each core)"),
      cl::value_desc("N"),
      cl::Prefix,
      cl::sub(All),
      cl::cat(Own)};
  cl::opt<bool> Verbose{"verbose", cl::desc("Show commands and candidates"),
                        cl::sub(All), cl::cat(Own)};
  cl::opt<Format> Output{
      "format",
      cl::desc("How to print the result"),
      cl::values(clEnumValN(Format::Text, "text", "For people"),
                 clEnumValN(Format::Json, "json", "For programs")),
      cl::init(Format::Text),
      cl::sub(Report),
      cl::sub(Running),
      cl::cat(Own)};
  cl::opt<std::string> Out{
      "out", cl::desc("Write a mirror of the root, with the splits, here"),
      cl::value_desc("DIR"), cl::sub(Split), cl::cat(Own)};
  cl::opt<bool> Diff{"diff", cl::desc("Print the changes as a patch"),
                     cl::sub(Split), cl::cat(Own)};
  cl::opt<std::string> Args{"args", cl::desc("The program's arguments"),
                            cl::value_desc("'ARGS'"), cl::sub(Running),
                            cl::cat(Own)};
  cl::opt<std::string> Build{
      "build", cl::desc("Builds the program, in a mirror of the root"),
      cl::value_desc("'CMD'"), cl::sub(Running), cl::cat(Own)};
  cl::opt<std::string> Run{"run", cl::desc("Runs what --build made"),
                           cl::value_desc("'CMD'"), cl::sub(Running),
                           cl::cat(Own)};
  cl::opt<std::string> Steps{
      "steps",
      cl::desc("Build here, for another machine to run; repeat to read back"),
      cl::value_desc("DIR"), cl::sub(Running), cl::cat(Own)};
  cl::opt<unsigned> Timeout{
      "timeout", cl::desc("The longest that the program may run"),
      cl::value_desc("SECONDS"), cl::sub(Running), cl::cat(Own)};
};

llvm::Error wrong(const llvm::Twine &Message) {
  return fail("usage", Message, "see `ksplit --help`");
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
    if (Flag->getNumOccurrences() && (*Flag < Least || *Flag > Most))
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

llvm::Expected<Options> readOptions(const Flags &Given) {
  if (!Given.Report && !Given.Split && !Given.Validate && !Given.Tune)
    return wrong("name a command: report, split, validate or tune");
  if (Given.Paths.empty())
    return wrong("name a file or a folder");
  if (Given.Split && Given.Out.empty() == !Given.Diff)
    return wrong("split takes one of --out DIR and --diff");
  if (Given.Build.empty() != Given.Run.empty() ||
      (!Given.Args.empty() && !Given.Run.empty()))
    return wrong(llvm::Twine(Given.Tune ? "tune" : "validate") +
                 " takes --args, or --build with --run");
  if (Given.Budget && !Given.Steps.empty())
    return wrong("--budget cannot bound the runs of --steps; --timeout can");
  auto Asked = readWishes(Given);
  if (!Asked)
    return Asked.takeError();
  return Options{Given.Report  ? Subcommand::Report
                 : Given.Split ? Subcommand::Split
                 : Given.Tune  ? Subcommand::Tune
                               : Subcommand::Validate,
                 {{Given.Paths.begin(), Given.Paths.end()},
                  std::nullopt,
                  Given.BuildFolder},
                 std::move(*Asked),
                 Given.Output,
                 Given.Out.empty() ? "" : canonicalPath(Given.Out),
                 Given.Diff,
                 Given.Args,
                 Given.Build,
                 Given.Run,
                 Given.Timeout,
                 Given.Budget,
                 Given.PlanFile.empty() ? "" : canonicalPath(Given.PlanFile),
                 Given.Steps.empty() ? "" : canonicalPath(Given.Steps)};
}

} // namespace

std::optional<Options> parseOptions(llvm::ArrayRef<const char *> Words) {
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
    return std::nullopt;
  auto Read = readOptions(Given);
  if (!Read) {
    print(llvm::errs(), Severity::Error, toDiagnostic(Read.takeError()));
    return std::nullopt;
  }
  if (Own.size() < Words.size())
    Read->Sources.Flags.emplace(Words.begin() + Own.size() + 1, Words.end());
  setVerbose(Given.Verbose);
  return std::move(*Read);
}

} // namespace ksplit::tool

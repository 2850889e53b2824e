#include "driver/Planning.h"
#include "driver/Sealing.h"
#include "driver/Verification.h"
#include "present/Diff.h"
#include "toolchain/Flags.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"

namespace ksplit::driver {

/// The instances of a template would all say the same.
static std::set<Diagnostic> distinct(llvm::ArrayRef<Diagnostic> Messages) {
  return {Messages.begin(), Messages.end()};
}

bool printWarnings(llvm::ArrayRef<Diagnostic> Warnings, const Options &Given) {
  bool HasError = false;
  for (const Diagnostic &Each : distinct(Warnings)) {
    HasError |= Given.isError(Each);
    print(llvm::errs(),
          Given.isError(Each) ? Severity::Error : Severity::Warning, Each);
  }
  return HasError;
}

FileContents Planned::texts() const {
  FileContents All;
  for (const search::Source &Each : Sources)
    All.insert(Each.Read.Sources.begin(), Each.Read.Sources.end());
  return All;
}

static llvm::Expected<plan::PlanFile> readPlans(const Options &Given) {
  std::string Path = Given.PlanFile.empty()
                         ? joinPath(Given.Asked.Root, "ksplit.plan.yaml")
                         : Given.PlanFile;
  if ((Given.PlanFile.empty() || Given.Asked.Tunes) &&
      !llvm::sys::fs::exists(Path))
    return plan::PlanFile{Path};
  auto Text = readFile(Path);
  if (!Text)
    return Text.takeError();
  return plan::parsePlanFile(Path, *Text);
}

llvm::Expected<std::unique_ptr<Planned>> planKernels(const Options &Given) {
  auto Plans = std::make_unique<Planned>();
  if (llvm::Error Failure = readPlans(Given).moveInto(Plans->Stored))
    return Failure;
  if (llvm::Error Failure = toolchain::findCompilations(Given.Sources)
                                .moveInto(Plans->Compilations))
    return Failure;
  Plans->Sources =
      readSources(Plans->Compilations, Given.Asked.Jobs, Plans->Unread);
  // In a build, the compiler itself goes on to say what is wrong.
  bool IsInBuild = !Given.BuildStepFolder.empty();
  for (const Diagnostic &Each : distinct(Plans->Unread))
    print(llvm::errs(), IsInBuild ? Severity::Warning : Severity::Error, Each);
  if (Plans->Sources.empty()) {
    Plans->MustStop = !IsInBuild;
    return Plans;
  }
  if (llvm::Error Failure = decideVerified(Plans->Sources, Given.Asked,
                                           Plans->Stored, Given.IsInteractive)
                                .moveInto(Plans->Made))
    return Failure;
  // The kernel may be another target's.
  if (IsInBuild)
    llvm::erase_if(Plans->Made.Errors, [](const Diagnostic &Each) {
      return Each.Kind == Problem::Kernel;
    });
  Plans->MustStop =
      printWarnings(Plans->Made.Warnings, Given) || !Plans->Made.Errors.empty();
  for (const Diagnostic &Each : distinct(Plans->Made.Errors))
    print(llvm::errs(), Severity::Error, Each);
  return Plans;
}

std::vector<emit::SplitKernel> chosenSplits(const Planned &Plans) {
  std::vector<emit::SplitKernel> Splits;
  for (const search::Decision &Each : Plans.Made.Kernels)
    if (Each.Splits)
      Splits.push_back(Each.split());
  return Splits;
}

static llvm::Expected<rewrite::Rewrite>
rewriteSilently(const Planned &Plans, const Options &Given,
                llvm::ArrayRef<emit::SplitKernel> Splits, emit::Form Wanted) {
  std::vector<const model::Unit *> Units;
  for (const search::Source &Each : Plans.Sources)
    Units.push_back(&Each.Read);
  bool IsInBuild = !Given.BuildStepFolder.empty();
  bool StaysInTree = Wanted == emit::Form::Plain && !IsInBuild;
  return rewrite::rewriteTree(Units, Splits,
                              {.Root = Given.Asked.Root,
                               .Wanted = Wanted,
                               .Formats = StaysInTree,
                               .MapsLines = IsInBuild,
                               .Seals = StaysInTree});
}

llvm::Expected<FileContents>
rewriteSources(const Planned &Plans, const Options &Given,
               llvm::ArrayRef<emit::SplitKernel> Splits, emit::Form Wanted) {
  auto Rewritten = rewriteSilently(Plans, Given, Splits, Wanted);
  if (!Rewritten)
    return Rewritten.takeError();
  if (llvm::Error Failure =
          verifySplits(Plans.Sources, Splits, Given.Asked.Jobs))
    return Failure;
  if (printWarnings(Rewritten->Warnings, Given))
    return failForWarning();
  return std::move(Rewritten->Files);
}

/// The seals stand in the text that they are worked out from. They reach device
/// code only by moving lines, which `assert` records.
static bool hasSameLines(const FileContents &Before,
                         const FileContents &After) {
  return llvm::equal(Before, After, [](const auto &Old, const auto &New) {
    return llvm::count(Old.second, '\n') == llvm::count(New.second, '\n');
  });
}

llvm::Expected<FileContents> rewriteForGood(const Planned &Plans,
                                            const Options &Given) {
  std::vector<emit::SplitKernel> Splits = chosenSplits(Plans);
  auto Files = rewriteSources(Plans, Given, Splits, emit::Form::Plain);
  while (Files) {
    if (llvm::Error Failure =
            checkThatItCompiles(Plans.Sources, *Files, Given.Asked.Jobs))
      return Failure;
    if (!Given.BuildStepFolder.empty())
      break;
    auto Warnings = addSeals(Plans.Sources, *Files, Splits);
    if (!Warnings)
      return Warnings.takeError();
    auto Sealed = rewriteSilently(Plans, Given, Splits, emit::Form::Plain);
    if (!Sealed)
      return Sealed.takeError();
    bool IsSettled = hasSameLines(*Files, Sealed->Files);
    *Files = std::move(Sealed->Files);
    if (IsSettled && printWarnings(*Warnings, Given))
      return failForWarning();
    if (IsSettled)
      break;
  }
  return Files;
}

llvm::Error failForWarning() {
  return fail(Problem::Warning, "stopped by --warnings-as-errors");
}

llvm::Expected<std::string> patchOf(const Planned &Plans, const Options &Given,
                                    const search::Decision &Made) {
  auto Rewritten =
      rewriteSilently(Plans, Given, Made.split(), emit::Form::Plain);
  if (!Rewritten)
    return Rewritten.takeError();
  std::erase_if(Rewritten->Files, [](const auto &Each) {
    return rewrite::isRuntimeFile(Each.first);
  });
  return present::unifiedDiff(Given.Asked.Root, Rewritten->Files,
                              Plans.texts());
}

/// One program has each file once.
static std::vector<toolchain::Compilation>
firstOfEachFile(llvm::ArrayRef<toolchain::Compilation> All) {
  std::set<std::string> Seen;
  std::vector<toolchain::Compilation> Firsts;
  for (const toolchain::Compilation &Each : All)
    if (Seen.insert(Each.Source).second)
      Firsts.push_back(Each);
  return Firsts;
}

llvm::Expected<measure::ValidationRequest>
requestFor(const Planned &Plans, const Options &Given,
           llvm::ArrayRef<emit::SplitKernel> Splits, emit::Form Wanted) {
  auto Files = rewriteSources(Plans, Given, Splits, Wanted);
  if (!Files)
    return Files.takeError();
  measure::ValidationRequest Request{
      Given.Asked.Root,
      firstOfEachFile(Plans.Compilations),
      toolchain::inputsOf(Given.Sources.Flags.value_or(Arguments())),
      std::move(*Files),
      {},
      Given.Args,
      Given.Build,
      Given.Run,
      Given.Asked.Jobs,
      Given.TimeoutSeconds,
      Given.StepsFolder};
  Request.Tunes = Wanted == emit::Form::Comparing;
  for (const search::Source &Each : Plans.Sources)
    for (const auto &[Path, Content] : Each.Read.Sources)
      Request.SourceDigest += llvm::xxh3_64bits(Content);
  for (const emit::SplitKernel &Each : Splits)
    if (std::string Name = Each.kernel().DisplayName + Each.Label;
        !llvm::is_contained(Request.Kernels, Name))
      Request.Kernels.push_back(Name);
  return Request;
}

int askToRun(const std::string &Script) {
  llvm::errs() << "ksplit: built. Run this where there is a GPU, and then "
                  "repeat the command:\n  "
               << shellQuote(Script) << "\n";
  return NothingChecked;
}

int failWith(llvm::Error Failure) {
  print(llvm::errs(), Severity::Error, toDiagnostic(std::move(Failure)));
  return Failed;
}

} // namespace ksplit::driver

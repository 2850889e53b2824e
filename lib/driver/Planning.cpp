#include "driver/Planning.h"
#include "driver/LaunchStep.h"
#include "driver/Learning.h"
#include "driver/Profiling.h"
#include "driver/Sealing.h"
#include "driver/Verification.h"
#include "measure/validate/Steps.h"
#include "present/Diff.h"
#include "search/Selection.h"
#include "toolchain/Cache.h"
#include "toolchain/Flags.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"

namespace ksplit::driver {

/// The instances of a template would all say the same.
static std::set<Diagnostic> distinct(llvm::ArrayRef<Diagnostic> Messages) {
  return {Messages.begin(), Messages.end()};
}

bool printWarnings(llvm::ArrayRef<Diagnostic> Warnings,
                   const Options &Invocation) {
  bool HasError = false;
  for (const Diagnostic &Message : distinct(Warnings)) {
    HasError |= Invocation.isError(Message);
    print(llvm::errs(),
          Invocation.isError(Message) ? Severity::Error : Severity::Warning,
          Message);
  }
  return HasError;
}

FileContents Planned::texts() const {
  FileContents All;
  for (const search::Source &File : Sources)
    All.insert(File.Read.Sources.begin(), File.Read.Sources.end());
  return All;
}

llvm::Expected<plan::PlanFile> readPlans(const Options &Invocation) {
  std::string Path = Invocation.PlanFile.empty()
                         ? joinPath(Invocation.Asked.Root, "ksplit.plan.yaml")
                         : Invocation.PlanFile;
  if ((Invocation.PlanFile.empty() || Invocation.Asked.Tunes) &&
      !llvm::sys::fs::exists(Path))
    return plan::PlanFile{Path};
  auto Text = readFile(Path);
  if (!Text)
    return Text.takeError();
  return plan::parsePlanFile(Path, *Text);
}

llvm::Expected<std::unique_ptr<Planned>>
planKernels(const Options &Invocation) {
  auto Plans = std::make_unique<Planned>();
  if (llvm::Error Failure = readPlans(Invocation).moveInto(Plans->Stored))
    return Failure;
  if (llvm::Error Failure =
          findCompilations(Invocation).moveInto(Plans->Compilations))
    return Failure;
  for (toolchain::Compilation &How : Plans->Compilations)
    How.Until = Invocation.Asked.Deadline;
  auto NeedsFigures = [&](const Source &File) {
    return followsPlanAlone(Invocation, Plans->Stored)
               ? !isWhollyTuned(File, Plans->Stored, Invocation.Asked.Root)
               : search::mayHaveSelected(File, Invocation.Asked);
  };
  Plans->Sources = readSources(Plans->Compilations, Invocation.Asked.Jobs,
                               Plans->Unread, NeedsFigures);
  if (hasPassed(Invocation.Asked.Deadline))
    return failForTime();
  // In a build, the compiler itself goes on to say what is wrong.
  bool IsInBuild = Invocation.isInBuild();
  for (const Diagnostic &Message : distinct(Plans->Unread))
    print(llvm::errs(), IsInBuild ? Severity::Warning : Severity::Error,
          Message);
  if (Plans->Sources.empty()) {
    Plans->MustStop = !IsInBuild;
    return Plans;
  }
  search::Wishes Asked = Invocation.Asked;
  if (Asked.Tunes)
    if (llvm::Error Failure = profileProgram(Invocation, *Plans))
      return Failure;
  if (!Plans->Pending.empty())
    return Plans;
  Asked.FollowsPlanAlone = followsPlanAlone(Invocation, Plans->Stored);
  Asked.Seen = Plans->Seen ? &*Plans->Seen : nullptr;
  if (llvm::Error Failure = decideVerified(Plans->Sources, Asked, Plans->Stored,
                                           Invocation.IsInteractive)
                                .moveInto(Plans->Outcome))
    return Failure;
  // The kernel may be another target's.
  if (IsInBuild)
    llvm::erase_if(Plans->Outcome.Errors, [](const Diagnostic &Message) {
      return Message.Kind == Problem::Kernel;
    });
  if (!Invocation.LaunchStepFile.empty())
    adaptToLauncher(*Plans);
  Plans->MustStop = printWarnings(Plans->Outcome.Warnings, Invocation) ||
                    !Plans->Outcome.Errors.empty();
  for (const Diagnostic &Message : distinct(Plans->Outcome.Errors))
    print(llvm::errs(), Severity::Error, Message);
  return Plans;
}

std::vector<emit::SplitKernel> chosenSplits(const Planned &Plans) {
  std::vector<emit::SplitKernel> Splits;
  for (const search::Decision &Verdict : Plans.Outcome.Kernels)
    if (Verdict.Splits)
      Splits.push_back(Verdict.split());
  return Splits;
}

static llvm::Expected<rewrite::Rewrite>
rewriteSilently(const Planned &Plans, const Options &Invocation,
                llvm::ArrayRef<emit::SplitKernel> Splits, emit::Form Purpose) {
  std::vector<const model::Unit *> Units;
  for (const search::Source &File : Plans.Sources)
    Units.push_back(&File.Read);
  bool IsInBuild = Invocation.isInBuild();
  bool StaysInTree = Purpose == emit::Form::Plain && !IsInBuild;
  // The original that a check runs must keep the lines that its stages name.
  bool ComparesLines = Purpose != emit::Form::Plain &&
                       llvm::any_of(Splits, [](const emit::SplitKernel &Split) {
                         return Split.kernel().SpellsOutLines;
                       });
  rewrite::TreeSettings Settings{.Root = Invocation.Asked.Root,
                                 .Wanted = Purpose,
                                 .Formats = StaysInTree,
                                 .MapsLines = IsInBuild || ComparesLines,
                                 .Seals = StaysInTree};
  if (Invocation.LaunchStepFile.empty())
    return rewrite::rewriteTree(Units, Splits, Settings);
  Settings.MayBeSplitElsewhere = [&](llvm::StringRef Name) {
    return !followsPlanAlone(Invocation, Plans.Stored) ||
           plannedNames(Plans.Stored).contains(Name.str());
  };
  auto Rewritten = rewrite::rewriteTree(Units, Splits, Settings);
  if (Rewritten)
    excuseUnlaunched(Splits, Rewritten->Warnings);
  return Rewritten;
}

llvm::Expected<FileContents>
rewriteSources(const Planned &Plans, const Options &Invocation,
               llvm::ArrayRef<emit::SplitKernel> Splits, emit::Form Purpose) {
  auto Rewritten = rewriteSilently(Plans, Invocation, Splits, Purpose);
  if (!Rewritten)
    return Rewritten.takeError();
  // It has no stages, and most of its kernels will not be split.
  if (Purpose == emit::Form::Profiling)
    return std::move(Rewritten->Files);
  if (llvm::Error Failure =
          verifySplits(Plans.Sources, Splits, Invocation.Asked.Jobs))
    return Failure;
  if (printWarnings(Rewritten->Warnings, Invocation))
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
                                            const Options &Invocation) {
  std::vector<emit::SplitKernel> Splits = chosenSplits(Plans);
  auto Files = rewriteSources(Plans, Invocation, Splits, emit::Form::Plain);
  while (Files) {
    if (llvm::Error Failure =
            checkThatItCompiles(Plans.Sources, *Files, Invocation.Asked.Jobs))
      return Failure;
    if (Invocation.isInBuild())
      break;
    auto Warnings = addSeals(Plans.Sources, *Files, Splits);
    if (!Warnings)
      return Warnings.takeError();
    auto Sealed = rewriteSilently(Plans, Invocation, Splits, emit::Form::Plain);
    if (!Sealed)
      return Sealed.takeError();
    bool IsSettled = hasSameLines(*Files, Sealed->Files);
    *Files = std::move(Sealed->Files);
    if (IsSettled && printWarnings(*Warnings, Invocation))
      return failForWarning();
    if (IsSettled)
      break;
  }
  return Files;
}

llvm::Error failForWarning() {
  return fail(Problem::Warning, "stopped by --warnings-as-errors");
}

llvm::Expected<std::string> patchOf(const Planned &Plans,
                                    const Options &Invocation,
                                    const search::Decision &Verdict) {
  auto Rewritten =
      rewriteSilently(Plans, Invocation, Verdict.split(), emit::Form::Plain);
  if (!Rewritten)
    return Rewritten.takeError();
  std::erase_if(Rewritten->Files, [](const auto &File) {
    return rewrite::isRuntimeFile(File.first);
  });
  return present::unifiedDiff(Invocation.Asked.Root, Rewritten->Files,
                              Plans.texts());
}

/// One program has each file once.
static std::vector<toolchain::Compilation>
firstOfEachFile(llvm::ArrayRef<toolchain::Compilation> All) {
  std::set<std::string> Seen;
  std::vector<toolchain::Compilation> Firsts;
  for (const toolchain::Compilation &How : All)
    if (Seen.insert(How.Source).second)
      Firsts.push_back(How);
  return Firsts;
}

llvm::Expected<measure::ValidationRequest>
requestFor(const Planned &Plans, const Options &Invocation,
           llvm::ArrayRef<emit::SplitKernel> Splits, emit::Form Purpose) {
  auto Files = rewriteSources(Plans, Invocation, Splits, Purpose);
  if (!Files)
    return Files.takeError();
  measure::ValidationRequest Request{
      Invocation.Asked.Root,
      firstOfEachFile(Plans.Compilations),
      toolchain::inputsOf(Invocation.Sources.Flags.value_or(Arguments())),
      std::move(*Files),
      {},
      Invocation.Args,
      Invocation.Build,
      Invocation.Run,
      Invocation.Asked.Jobs,
      Invocation.TimeoutSeconds,
      Invocation.StepsFolder};
  if (Invocation.StepsFolder.empty())
    Request.Shop = Invocation.Shop;
  Request.IsLearned = Invocation.LearnsFromBuild;
  Request.Tunes = Purpose == emit::Form::Comparing;
  Request.Profiles = Purpose == emit::Form::Profiling;
  for (const search::Source &File : Plans.Sources)
    for (const auto &[Path, Content] : File.Read.Sources)
      Request.SourceDigest += llvm::xxh3_64bits(
          toolchain::namesKeptTree(Path) ? measure::withoutTimeStamps(Content)
                                         : Content);
  for (const emit::SplitKernel &Split : Splits)
    if (std::string Name = Split.kernel().DisplayName + Split.Label;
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

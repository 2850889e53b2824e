#include "Subcommands.h"
#include "driver/BuildStep.h"
#include "frontend/parse/ParseCache.h"
#include "present/Diff.h"
#include "present/Report.h"
#include "present/Review.h"
#include "rewrite/InPlace.h"
#include "rewrite/Mirror.h"
#include "rewrite/Runtime.h"
#include "search/StoredPlans.h"
#include "support/Transaction.h"
#include "llvm/Support/FileSystem.h"

namespace ksplit::tool {
namespace {

llvm::Error undo(const Options &Invocation) {
  const std::string &Root = Invocation.Asked.Root;
  auto Files = rewrite::restoreFiles(Root, Invocation.Sources.Paths);
  if (!Files)
    return Files.takeError();
  if (llvm::Error Failure =
          rewrite::checkOtherFiles(Root, *Files, *Files).takeError())
    return Failure;
  if (llvm::Error Failure = rewrite::checkUnchanged(*Files))
    return Failure;
  if (llvm::Error Failure = rewrite::writeInPlace(Root, *Files))
    return Failure;
  for (const std::string &Path : llvm::make_first_range(*Files))
    (Invocation.IsQuiet ? llvm::nulls() : llvm::outs())
        << displayPath(Path) << ": restored\n";
  return llvm::Error::success();
}

/// Replacements cannot make a file, so the runtime goes into the root now.
llvm::Error exportFixes(const Options &Invocation, const FileContents &Files) {
  const std::string &Path = Invocation.FixesFile;
  bool IsFile = llvm::sys::fs::is_regular_file(Path);
  if (std::string Old = IsFile ? readFileOrNothing(Path) : "";
      !Old.empty() && !llvm::StringRef(Old).contains("MainSourceFile:"))
    return fail(Problem::Output,
                "'" + displayPath(Path) + "' exists, and holds no replacements",
                "name a new file");
  FileContents Runtime;
  FileContents Edited;
  for (const auto &File : Files)
    (rewrite::isRuntimeFile(File.first) ? Runtime : Edited).insert(File);
  auto Text = present::exportedFixes(Edited);
  if (!Text)
    return Text.takeError();
  if (llvm::Error Failure =
          rewrite::writeInPlace(Invocation.Asked.Root, Runtime))
    return Failure;
  return IsFile || !llvm::sys::fs::exists(Path)
             ? commitFiles(parentPath(Path), {{Path, *Text}})
             : writeFile(Path, *Text);
}

/// Any file that was read may have gone into the stages.
llvm::Error checkInputs(const Planned &Plans) {
  std::set<std::pair<std::string, uint64_t>> Checked;
  for (const search::Source &File : Plans.Sources) {
    model::Stamps Unchecked;
    for (const auto &Input : File.Inputs)
      if (Checked.insert(Input).second)
        Unchecked.insert(Input);
    if (std::optional<std::string> Path = frontend::findChanged(Unchecked))
      return rewrite::failAsChanged(canonicalPath(*Path));
  }
  return rewrite::checkUnchanged(Plans.texts());
}

/// A file that the database names was left out on purpose, or has had its
/// error.
void excuseKnownFiles(const Planned &Plans, const Options &Invocation,
                      std::vector<Diagnostic> &Warnings) {
  if (Warnings.empty())
    return;
  std::vector<toolchain::Compilation> Known = Plans.Compilations;
  llvm::append_range(Known, toolchain::allOfDatabase(Invocation.Sources));
  std::erase_if(Warnings, [&](const Diagnostic &Message) {
    return llvm::any_of(Known, [&](const toolchain::Compilation &How) {
      return canonicalPath(How.Source) == Message.Where.File;
    });
  });
}

llvm::Error deliver(const Planned &Plans, const Options &Invocation,
                    const FileContents &Files) {
  if (llvm::Error Failure = checkInputs(Plans))
    return Failure;
  if (!Invocation.BuildStepFolder.empty())
    return writeBuildStep(Plans, Invocation, Files);
  const std::string &Root = Invocation.Asked.Root;
  auto Warnings = rewrite::checkOtherFiles(Root, Plans.texts(), Files);
  if (!Warnings)
    return Warnings.takeError();
  excuseKnownFiles(Plans, Invocation, *Warnings);
  if (printWarnings(*Warnings, Invocation))
    return failForWarning();
  if (!Invocation.OutFolder.empty())
    return rewrite::writeMirror(
        Root, Invocation.OutFolder, Files, [&](const std::string &Name) {
          return rewrite::isUneditedCopy(joinPath(Invocation.OutFolder, Name),
                                         joinPath(Root, Name));
        });
  if (!Invocation.FixesFile.empty())
    return exportFixes(Invocation, Files);
  if (!Invocation.Diff)
    return rewrite::writeInPlace(Root, Files);
  if (llvm::any_of(llvm::make_first_range(Files), rewrite::isRuntimeFile))
    if (llvm::Error Failure = rewrite::findRuntime(Root).takeError())
      return Failure;
  auto Patch = present::unifiedDiff(Root, Files);
  if (!Patch)
    return Patch.takeError();
  llvm::outs() << *Patch;
  return llvm::Error::success();
}

llvm::Error writeSplits(Planned &Plans, const Options &Invocation) {
  present::Reviewed Choices{true};
  if (Invocation.IsInteractive)
    if (llvm::Error Failure = present::review(
                                  Plans.Outcome, Invocation.Asked,
                                  [&](const search::Decision &Verdict) {
                                    return patchOf(Plans, Invocation, Verdict);
                                  },
                                  Plans.Stored.Path)
                                  .moveInto(Choices))
      return Failure;
  if (!Choices.IsFinished)
    return fail(Problem::Output, "the input ended, so nothing is written");
  auto Files = rewriteForGood(Plans, Invocation);
  if (!Files)
    return Files.takeError();
  if (llvm::Error Failure = deliver(Plans, Invocation, *Files))
    return Failure;
  if (Choices.ToStore.empty())
    return llvm::Error::success();
  std::vector<plan::StoredPlan> Entries;
  Entries.reserve(Choices.ToStore.size());
  for (const search::Decision *Verdict : Choices.ToStore)
    Entries.push_back(search::entryOfChoice(*Verdict, Invocation.Asked.Root));
  return plan::updatePlanFile(Plans.Stored.Path, Entries);
}

} // namespace

int split(const Options &Invocation) {
  if (Invocation.Undoes) {
    llvm::Error Failure = undo(Invocation);
    return Failure ? failWith(std::move(Failure)) : Done;
  }
  if (Invocation.IsInteractive)
    if (llvm::Error Failure = present::checkTerminal()) {
      failWith(std::move(Failure));
      return WrongUsage;
    }
  if (!Invocation.OutFolder.empty())
    if (llvm::Error Failure = rewrite::checkMirrorDestination(
            Invocation.Asked.Root, Invocation.OutFolder))
      return failWith(std::move(Failure));
  auto Plans = planKernels(Invocation);
  if (!Plans)
    return failWith(Plans.takeError());
  if ((*Plans)->MustStop)
    return Failed;
  if (llvm::Error Failure = writeSplits(**Plans, Invocation))
    return failWith(std::move(Failure));
  bool IsInBuild = !Invocation.BuildStepFolder.empty();
  if (!Invocation.IsQuiet)
    present::printSummary(Invocation.Diff ? llvm::errs() : llvm::outs(),
                          (*Plans)->Outcome, !IsInBuild);
  return IsInBuild ? Done : (*Plans)->exitStatus();
}

} // namespace ksplit::tool

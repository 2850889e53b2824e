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

llvm::Error undo(const Options &Given) {
  const std::string &Root = Given.Asked.Root;
  auto Files = rewrite::restoreFiles(Root, Given.Sources.Paths);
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
    (Given.IsQuiet ? llvm::nulls() : llvm::outs())
        << displayPath(Path) << ": restored\n";
  return llvm::Error::success();
}

/// Replacements cannot make a file, so the runtime goes into the root now.
llvm::Error exportFixes(const Options &Given, const FileContents &Files) {
  const std::string &Path = Given.FixesFile;
  bool IsFile = llvm::sys::fs::is_regular_file(Path);
  if (std::string Old = IsFile ? readFileOrNothing(Path) : "";
      !Old.empty() && !llvm::StringRef(Old).contains("MainSourceFile:"))
    return fail(Problem::Output,
                "'" + displayPath(Path) + "' exists, and holds no replacements",
                "name a new file");
  FileContents Runtime;
  FileContents Edited;
  for (const auto &Each : Files)
    (rewrite::isRuntimeFile(Each.first) ? Runtime : Edited).insert(Each);
  auto Text = present::exportedFixes(Edited);
  if (!Text)
    return Text.takeError();
  if (llvm::Error Failure = rewrite::writeInPlace(Given.Asked.Root, Runtime))
    return Failure;
  return IsFile || !llvm::sys::fs::exists(Path)
             ? commitFiles(parentPath(Path), {{Path, *Text}})
             : writeFile(Path, *Text);
}

/// Any file that was read may have gone into the stages.
llvm::Error checkInputs(const Planned &Plans) {
  std::set<std::pair<std::string, uint64_t>> Checked;
  for (const search::Source &Each : Plans.Sources) {
    model::Stamps Unchecked;
    for (const auto &Input : Each.Inputs)
      if (Checked.insert(Input).second)
        Unchecked.insert(Input);
    if (std::optional<std::string> Path = frontend::findChanged(Unchecked))
      return rewrite::failAsChanged(canonicalPath(*Path));
  }
  return rewrite::checkUnchanged(Plans.texts());
}

llvm::Error deliver(const Planned &Plans, const Options &Given,
                    const FileContents &Files) {
  if (llvm::Error Failure = checkInputs(Plans))
    return Failure;
  if (!Given.BuildStepFolder.empty())
    return writeBuildStep(Plans, Given, Files);
  const std::string &Root = Given.Asked.Root;
  auto Warnings = rewrite::checkOtherFiles(Root, Plans.texts(), Files);
  if (!Warnings)
    return Warnings.takeError();
  if (printWarnings(*Warnings, Given))
    return failForWarning();
  if (!Given.OutFolder.empty())
    return rewrite::writeMirror(
        Root, Given.OutFolder, Files, [&](const std::string &Name) {
          return rewrite::isUneditedCopy(joinPath(Given.OutFolder, Name),
                                         joinPath(Root, Name));
        });
  if (!Given.FixesFile.empty())
    return exportFixes(Given, Files);
  if (!Given.Diff)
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

llvm::Error writeSplits(Planned &Plans, const Options &Given) {
  present::Reviewed Choices{true};
  if (Given.IsInteractive)
    if (llvm::Error Failure = present::review(
                                  Plans.Made, Given.Asked,
                                  [&](const search::Decision &Each) {
                                    return patchOf(Plans, Given, Each);
                                  },
                                  Plans.Stored.Path)
                                  .moveInto(Choices))
      return Failure;
  if (!Choices.IsFinished)
    return fail(Problem::Output, "the input ended, so nothing is written");
  auto Files = rewriteForGood(Plans, Given);
  if (!Files)
    return Files.takeError();
  if (llvm::Error Failure = deliver(Plans, Given, *Files))
    return Failure;
  if (Choices.ToStore.empty())
    return llvm::Error::success();
  std::vector<plan::StoredPlan> Entries;
  Entries.reserve(Choices.ToStore.size());
  for (const search::Decision *Each : Choices.ToStore)
    Entries.push_back(search::entryOfChoice(*Each, Given.Asked.Root));
  return plan::updatePlanFile(Plans.Stored.Path, Entries);
}

} // namespace

int split(const Options &Given) {
  if (Given.Undoes) {
    llvm::Error Failure = undo(Given);
    return Failure ? failWith(std::move(Failure)) : Done;
  }
  if (Given.IsInteractive)
    if (llvm::Error Failure = present::checkTerminal()) {
      failWith(std::move(Failure));
      return WrongUsage;
    }
  if (!Given.OutFolder.empty())
    if (llvm::Error Failure =
            rewrite::checkMirrorDestination(Given.Asked.Root, Given.OutFolder))
      return failWith(std::move(Failure));
  auto Plans = planKernels(Given);
  if (!Plans)
    return failWith(Plans.takeError());
  if ((*Plans)->MustStop)
    return Failed;
  if (llvm::Error Failure = writeSplits(**Plans, Given))
    return failWith(std::move(Failure));
  bool IsInBuild = !Given.BuildStepFolder.empty();
  if (!Given.IsQuiet)
    present::printSummary(Given.Diff ? llvm::errs() : llvm::outs(),
                          (*Plans)->Made, !IsInBuild);
  return IsInBuild ? Done : (*Plans)->exitStatus();
}

} // namespace ksplit::tool

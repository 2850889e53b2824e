#include "BuildStep.h"
#include "emit/InPlace.h"
#include "present/Diff.h"
#include "present/Report.h"
#include "present/Review.h"
#include "search/StoredPlans.h"
#include "support/Mirror.h"

namespace ksplit::tool {
namespace {

llvm::Error undo(const Options &Given) {
  const std::string &Root = Given.Asked.Root;
  auto Files = emit::restoreFiles(Root, Given.Sources.Paths);
  if (!Files)
    return Files.takeError();
  if (llvm::Error Failure =
          emit::checkOtherFiles(Root, *Files, *Files).takeError())
    return Failure;
  if (llvm::Error Failure = emit::writeInPlace(Root, *Files, *Files))
    return Failure;
  for (const std::string &Path : llvm::make_first_range(*Files))
    (Given.IsQuiet ? llvm::nulls() : llvm::outs())
        << displayPath(Path) << ": restored\n";
  return llvm::Error::success();
}

/// Replacements cannot make a file, so the runtime goes into the root now.
llvm::Error exportFixes(const Options &Given, const FileContents &Files) {
  FileContents Runtime;
  FileContents Edited;
  for (const auto &Each : Files)
    (emit::isRuntimeFile(Each.first) ? Runtime : Edited).insert(Each);
  auto Text = present::exportedFixes(Edited);
  if (!Text)
    return Text.takeError();
  if (llvm::Error Failure = emit::writeInPlace(Given.Asked.Root, {}, Runtime))
    return Failure;
  return writeFile(Given.FixesFile, *Text);
}

llvm::Error deliver(const Planned &Plans, const Options &Given,
                    const FileContents &Files) {
  if (!Given.BuildStepFolder.empty())
    return writeBuildStep(Plans, Given, Files);
  const std::string &Root = Given.Asked.Root;
  FileContents Read = Plans.texts();
  auto Warnings = emit::checkOtherFiles(Root, Read, Files);
  if (!Warnings)
    return Warnings.takeError();
  if (printWarnings(*Warnings, Given))
    return failForWarning();
  if (!Given.OutFolder.empty())
    return writeMirror(Root, Given.OutFolder, Files);
  if (!Given.FixesFile.empty())
    return exportFixes(Given, Files);
  if (!Given.Diff)
    return emit::writeInPlace(Root, Read, Files);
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
    return fail("output", "the input ended, so nothing is written");
  auto Files = rewriteForGood(Plans, Given);
  if (!Files)
    return Files.takeError();
  if (llvm::Error Failure = deliver(Plans, Given, *Files))
    return Failure;
  if (Choices.ToStore.empty())
    return llvm::Error::success();
  for (const search::Decision *Each : Choices.ToStore)
    Plans.Stored.store(search::entryOfChoice(*Each, Given.Asked.Root));
  return writeFile(Plans.Stored.Path, plan::printPlanFile(Plans.Stored));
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
            checkMirrorDestination(Given.Asked.Root, Given.OutFolder))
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

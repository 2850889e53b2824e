#include "Planning.h"
#include "present/Diff.h"
#include "present/Report.h"
#include "support/Mirror.h"

namespace ksplit::tool {

int split(const Options &Given) {
  const std::string &Root = Given.Asked.Root;
  if (!Given.Diff)
    if (llvm::Error Failure = checkMirrorDestination(Root, Given.OutFolder))
      return failWith(std::move(Failure));
  auto Plans = planKernels(Given);
  if (!Plans)
    return failWith(Plans.takeError());
  if (!(*Plans)->Made.Errors.empty())
    return Failed;
  auto Files =
      rewrite(**Plans, Given, chosenSplits(**Plans), emit::Form::Plain);
  if (!Files)
    return failWith(Files.takeError());
  if (llvm::Error Failure = search::checkThatItCompiles(
          (*Plans)->Sources, *Files, Given.Asked.Jobs))
    return failWith(std::move(Failure));

  if (Given.Diff) {
    auto Patch = present::unifiedDiff(Root, *Files);
    if (!Patch)
      return failWith(Patch.takeError());
    llvm::outs() << *Patch;
  } else if (llvm::Error Failure = writeMirror(Root, Given.OutFolder, *Files)) {
    return failWith(std::move(Failure));
  }
  present::printSummary(Given.Diff ? llvm::errs() : llvm::outs(),
                        (*Plans)->Made);
  return Done;
}

} // namespace ksplit::tool

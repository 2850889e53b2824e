#include "measure/Validate.h"
#include "Planning.h"
#include "analysis/Unset.h"
#include "present/Report.h"
#include "present/Verdicts.h"

namespace ksplit::tool {

/// A kernel's own fault looks the same as one of its split.
static void suggestCauses(const search::Decisions &Made,
                          const measure::Validation &Result) {
  for (const search::Decision &Each : Made.Kernels)
    if (llvm::any_of(Result.Kernels,
                     [&](const measure::KernelValidation &Found) {
                       return Found.Name == Each.kernel().DisplayName &&
                              Found.Result == measure::Verdict::Different;
                     }))
      if (std::optional<Diagnostic> Cause =
              analysis::findUnsetReads(*Each.Known))
        print(llvm::errs(), Severity::Warning, *Cause);
}

int validate(const Options &Given) {
  auto Plans = planKernels(Given);
  if (!Plans)
    return failWith(Plans.takeError());
  const search::Decisions &Made = (*Plans)->Made;
  if ((*Plans)->MustStop)
    return Failed;
  auto Request =
      requestFor(**Plans, Given, chosenSplits(**Plans), emit::Form::Checking);
  if (!Request)
    return failWith(Request.takeError());
  if (Given.Output == Format::Text && !Given.IsQuiet) {
    present::printSummary(llvm::outs(), Made);
    llvm::outs() << "\n";
    llvm::outs().flush();
  }
  auto Result = measure::validate(*Request);
  if (!Result)
    return failWith(Result.takeError());
  if (!Result->Pending.empty())
    return askToRun(Result->Pending);
  if (Result->Warning)
    print(llvm::errs(), Severity::Warning, *Result->Warning);
  suggestCauses(Made, *Result);
  if (Given.Output == Format::Json)
    llvm::outs() << llvm::formatv("{0:2}\n", present::toJson(*Result));
  else
    present::printVerdicts(llvm::outs(), *Result);
  return (*Plans)->exitStatus(
      Request->Kernels.empty() ? Done : measure::exitStatus(*Result));
}

} // namespace ksplit::tool

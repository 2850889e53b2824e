#include "measure/Validate.h"
#include "Planning.h"
#include "present/Report.h"
#include "present/Verdicts.h"
#include "toolchain/Flags.h"

namespace ksplit::tool {

int validate(const Options &Given) {
  auto Plans = planKernels(Given);
  if (!Plans)
    return failWith(Plans.takeError());
  const search::Decisions &Made = (*Plans)->Made;
  if (!Made.Errors.empty())
    return Failed;
  auto Files = rewrite(**Plans, Given, emit::Form::Checking);
  if (!Files)
    return failWith(Files.takeError());

  measure::ValidationRequest Request{
      Given.Asked.Root,
      (*Plans)->Compilations,
      toolchain::inputsOf(Given.Sources.Flags.value_or(Arguments())),
      std::move(*Files),
      {},
      Given.Args,
      Given.Build,
      Given.Run,
      Given.Asked.Jobs,
      Given.TimeoutSeconds};
  for (const search::Decision &Each : Made.Kernels)
    if (Each.Splits &&
        !llvm::is_contained(Request.Kernels, Each.kernel().DisplayName))
      Request.Kernels.push_back(Each.kernel().DisplayName);
  if (Given.Output == Format::Text) {
    present::printSummary(llvm::outs(), Made);
    llvm::outs() << "\n";
    llvm::outs().flush();
  }
  auto Result = measure::validate(Request);
  if (!Result)
    return failWith(Result.takeError());
  if (Result->Warning)
    print(llvm::errs(), Severity::Warning, *Result->Warning);
  if (Given.Output == Format::Json)
    llvm::outs() << llvm::formatv("{0:2}\n", present::toJson(*Result));
  else
    present::printVerdicts(llvm::outs(), *Result);
  return Request.Kernels.empty() ? Done : measure::exitStatus(*Result);
}

} // namespace ksplit::tool

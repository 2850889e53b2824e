#include "Planning.h"

namespace ksplit::tool {

/// The instances of a template would all say the same.
static void printOnce(Severity Level, llvm::ArrayRef<Diagnostic> Messages) {
  for (const Diagnostic &Each : std::set(Messages.begin(), Messages.end()))
    print(llvm::errs(), Level, Each);
}

llvm::Expected<std::unique_ptr<Planned>> planKernels(const Options &Given) {
  auto Plans = std::make_unique<Planned>();
  if (llvm::Error Failure = toolchain::findCompilations(Given.Sources)
                                .moveInto(Plans->Compilations))
    return Failure;
  if (llvm::Error Failure =
          search::readSources(Plans->Compilations, Given.Asked.Jobs)
              .moveInto(Plans->Sources))
    return Failure;
  if (llvm::Error Failure =
          search::decide(Plans->Sources, Given.Asked).moveInto(Plans->Made))
    return Failure;
  printOnce(Severity::Warning, Plans->Made.Warnings);
  printOnce(Severity::Error, Plans->Made.Errors);
  return Plans;
}

llvm::Expected<FileContents> rewrite(const Planned &Plans, const Options &Given,
                                     emit::Form Wanted) {
  std::map<std::string, const model::Unit *> Units;
  for (const search::Source &Each : Plans.Sources)
    Units[Each.path()] = &Each.Read;
  std::vector<emit::SplitKernel> Splits;
  for (const search::Decision &Each : Plans.Made.Kernels)
    if (Each.Splits)
      Splits.push_back(Each.split());
  auto Rewritten = emit::rewriteTree(Units, Splits, Given.Asked.Root, Wanted);
  if (!Rewritten)
    return Rewritten.takeError();
  printOnce(Severity::Warning, Rewritten->Warnings);
  return std::move(Rewritten->Files);
}

int failWith(llvm::Error Failure) {
  print(llvm::errs(), Severity::Error, toDiagnostic(std::move(Failure)));
  return Failed;
}

} // namespace ksplit::tool

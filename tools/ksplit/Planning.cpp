#include "Planning.h"
#include "toolchain/Flags.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"

namespace ksplit::tool {

/// The instances of a template would all say the same.
static void printOnce(Severity Level, llvm::ArrayRef<Diagnostic> Messages) {
  for (const Diagnostic &Each : std::set(Messages.begin(), Messages.end()))
    print(llvm::errs(), Level, Each);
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
  if (llvm::Error Failure =
          search::readSources(Plans->Compilations, Given.Asked.Jobs)
              .moveInto(Plans->Sources))
    return Failure;
  if (llvm::Error Failure =
          search::decide(Plans->Sources, Given.Asked, Plans->Stored)
              .moveInto(Plans->Made))
    return Failure;
  printOnce(Severity::Warning, Plans->Made.Warnings);
  printOnce(Severity::Error, Plans->Made.Errors);
  return Plans;
}

std::vector<emit::SplitKernel> chosenSplits(const Planned &Plans) {
  std::vector<emit::SplitKernel> Splits;
  for (const search::Decision &Each : Plans.Made.Kernels)
    if (Each.Splits)
      Splits.push_back(Each.split());
  return Splits;
}

llvm::Expected<FileContents> rewrite(const Planned &Plans, const Options &Given,
                                     llvm::ArrayRef<emit::SplitKernel> Splits,
                                     emit::Form Wanted) {
  std::map<std::string, const model::Unit *> Units;
  for (const search::Source &Each : Plans.Sources)
    Units[Each.path()] = &Each.Read;
  auto Rewritten = emit::rewriteTree(Units, Splits, Given.Asked.Root, Wanted);
  if (!Rewritten)
    return Rewritten.takeError();
  printOnce(Severity::Warning, Rewritten->Warnings);
  return std::move(Rewritten->Files);
}

llvm::Expected<measure::ValidationRequest>
requestFor(const Planned &Plans, const Options &Given,
           llvm::ArrayRef<emit::SplitKernel> Splits, emit::Form Wanted) {
  auto Files = rewrite(Plans, Given, Splits, Wanted);
  if (!Files)
    return Files.takeError();
  measure::ValidationRequest Request{
      Given.Asked.Root,
      Plans.Compilations,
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

} // namespace ksplit::tool

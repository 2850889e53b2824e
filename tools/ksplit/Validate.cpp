#include "measure/validate/Validate.h"
#include "Subcommands.h"
#include "analysis/flow/Unset.h"
#include "driver/Planning.h"
#include "driver/Sources.h"
#include "present/Report.h"
#include "present/Verdicts.h"
#include "rewrite/ExistingSplit.h"

namespace ksplit::tool {

static std::vector<const model::Unit *> unitsOf(const Planned &Plans) {
  std::vector<const model::Unit *> Units;
  for (const search::Source &Each : Plans.Sources)
    Units.push_back(&Each.Read);
  return Units;
}

/// A kernel's own fault looks the same as one of its split.
static void suggestCauses(const Planned &Plans,
                          const measure::Validation &Result) {
  std::set<std::string> Different;
  for (const measure::KernelValidation &Each : Result.Kernels)
    if (Each.Result == measure::Verdict::Different)
      Different.insert(Each.Name);
  std::set<Diagnostic> Causes;
  for (const model::Unit *Read : unitsOf(Plans))
    for (const auto &Each : Read->Kernels)
      if (Different.contains(Each->DisplayName) && !Each->Obstacle) {
        analysis::Facts Known(Each);
        if (std::optional<Diagnostic> Cause = analysis::findUnsetReads(Known))
          Causes.insert(*Cause);
      }
  for (const Diagnostic &Each : Causes)
    print(llvm::errs(), Severity::Warning, Each);
}

static int check(const Planned &Plans, const Options &Given,
                 const measure::ValidationRequest &Request) {
  llvm::outs().flush();
  auto Result = measure::validate(Request);
  if (!Result)
    return failWith(Result.takeError());
  if (!Result->Pending.empty())
    return askToRun(Result->Pending);
  if (Result->Warning)
    print(llvm::errs(), Severity::Warning, *Result->Warning);
  suggestCauses(Plans, *Result);
  if (Given.Output == Format::Json)
    llvm::outs() << llvm::formatv("{0:2}\n", present::toJson(*Result));
  else
    present::printVerdicts(llvm::outs(), *Result);
  return Plans.exitStatus(
      Request.Kernels.empty() ? Done : measure::exitStatus(*Result));
}

static bool printsSummary(const Options &Given) {
  return Given.Output == Format::Text && !Given.IsQuiet;
}

static int checkFreshPlan(const Options &Given) {
  auto Plans = planKernels(Given);
  if (!Plans)
    return failWith(Plans.takeError());
  if ((*Plans)->MustStop)
    return Failed;
  auto Request =
      requestFor(**Plans, Given, chosenSplits(**Plans), emit::Form::Checking);
  if (!Request)
    return failWith(Request.takeError());
  if (printsSummary(Given)) {
    present::printSummary(llvm::outs(), (*Plans)->Made);
    llvm::outs() << "\n";
  }
  return check(**Plans, Given, *Request);
}

static int checkExisting(const Planned &Read, const Options &Given,
                         rewrite::ExistingSplit Split) {
  for (const Diagnostic &Each : Split.Stale)
    print(llvm::errs(), Severity::Error, Each);
  if (!Split.Stale.empty())
    return Failed;
  auto Request = requestFor(Read, Given, {}, emit::Form::Checking);
  if (!Request)
    return failWith(Request.takeError());
  Request->Root = std::move(Split.Root);
  Request->Changes = std::move(Split.Files);
  Request->Kernels = std::move(Split.Kernels);
  if (printsSummary(Given))
    llvm::outs() << "Checking the split that is on disk, and no new plan.\n\n";
  return check(Read, Given, *Request);
}

int validate(const Options &Given) {
  Planned Read;
  if (llvm::Error Failure = toolchain::findCompilations(Given.Sources)
                                .moveInto(Read.Compilations))
    return failWith(std::move(Failure));
  Read.Sources =
      driver::readSources(Read.Compilations, Given.Asked.Jobs, Read.Unread);
  auto Split = rewrite::findExistingSplit(unitsOf(Read), Given.Asked.Root);
  if (!Split)
    return failWith(Split.takeError());
  std::set<Diagnostic> Unread(Read.Unread.begin(), Read.Unread.end());
  // A file that cannot be read may hold the very split that is to be checked.
  bool MayHideSplit = llvm::any_of(Unread, [](const Diagnostic &Each) {
    return Each.Kind == Problem::Generated;
  });
  if (!Split->exists() && !MayHideSplit)
    return checkFreshPlan(Given);
  for (const Diagnostic &Each : Unread)
    print(llvm::errs(), Severity::Error, Each);
  return MayHideSplit ? Failed : checkExisting(Read, Given, std::move(*Split));
}

} // namespace ksplit::tool

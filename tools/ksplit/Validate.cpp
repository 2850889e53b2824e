#include "measure/validate/Validate.h"
#include "Subcommands.h"
#include "analysis/flow/Unset.h"
#include "driver/Learning.h"
#include "driver/Planning.h"
#include "driver/Sources.h"
#include "present/Report.h"
#include "present/Verdicts.h"
#include "rewrite/ExistingSplit.h"

namespace ksplit::tool {

static std::vector<const model::Unit *> unitsOf(const Planned &Plans) {
  std::vector<const model::Unit *> Units;
  for (const search::Source &File : Plans.Sources)
    Units.push_back(&File.Read);
  return Units;
}

/// A kernel's own fault looks the same as one of its split.
static void suggestCauses(const Planned &Plans,
                          const measure::Validation &Result) {
  std::set<std::string> Different;
  for (const measure::KernelValidation &Checked : Result.Kernels)
    if (Checked.Result == measure::Verdict::Different)
      Different.insert(Checked.Name);
  std::set<Diagnostic> Causes;
  for (const model::Unit *Read : unitsOf(Plans))
    for (const auto &Defined : Read->Kernels)
      if (Different.contains(Defined->DisplayName) && !Defined->Obstacle) {
        analysis::Facts Analysis(Defined);
        if (std::optional<Diagnostic> Cause =
                analysis::findUnsetReads(Analysis))
          Causes.insert(*Cause);
      }
  for (const Diagnostic &Message : Causes)
    print(llvm::errs(), Severity::Warning, Message);
}

static int check(const Planned &Plans, const Options &Invocation,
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
  if (Invocation.Output == Format::Json)
    llvm::outs() << llvm::formatv("{0:2}\n", present::toJson(*Result));
  else
    present::printVerdicts(llvm::outs(), *Result);
  return Plans.exitStatus(
      Request.Kernels.empty() ? Done : measure::exitStatus(*Result));
}

static bool printsSummary(const Options &Invocation) {
  return Invocation.Output == Format::Text && !Invocation.IsQuiet;
}

static int checkFreshPlan(const Options &Invocation) {
  auto Plans = planKernels(Invocation);
  if (!Plans)
    return failWith(Plans.takeError());
  if ((*Plans)->MustStop)
    return Failed;
  auto Request = requestFor(**Plans, Invocation, chosenSplits(**Plans),
                            emit::Form::Checking);
  if (!Request)
    return failWith(Request.takeError());
  if (printsSummary(Invocation)) {
    present::printSummary(llvm::outs(), (*Plans)->Outcome);
    llvm::outs() << "\n";
  }
  return check(**Plans, Invocation, *Request);
}

static int checkExisting(const Planned &Read, const Options &Invocation,
                         rewrite::ExistingSplit Split) {
  for (const Diagnostic &Message : Split.Stale)
    print(llvm::errs(), Severity::Error, Message);
  if (!Split.Stale.empty())
    return Failed;
  auto Request = requestFor(Read, Invocation, {}, emit::Form::Checking);
  if (!Request)
    return failWith(Request.takeError());
  if (Split.Root != Request->Root)
    Request->Shop.reset();
  Request->Root = std::move(Split.Root);
  Request->Changes = std::move(Split.Files);
  Request->Kernels = std::move(Split.Kernels);
  if (printsSummary(Invocation))
    llvm::outs() << "Checking the split that is on disk, and no new plan.\n\n";
  return check(Read, Invocation, *Request);
}

int validate(const Options &Invocation) {
  Planned Read;
  if (llvm::Error Failure =
          findCompilations(Invocation).moveInto(Read.Compilations))
    return failWith(std::move(Failure));
  Read.Sources =
      driver::readSources(Read.Compilations, Invocation.Asked.Jobs, Read.Unread,
                          [](const search::Source &) { return true; });
  auto Split = rewrite::findExistingSplit(unitsOf(Read), Invocation.Asked.Root);
  if (!Split)
    return failWith(Split.takeError());
  std::set<Diagnostic> Unread(Read.Unread.begin(), Read.Unread.end());
  // A file that cannot be read may hold the very split that is to be checked.
  bool MayHideSplit = llvm::any_of(Unread, [](const Diagnostic &Message) {
    return Message.Kind == Problem::Generated;
  });
  if (!Split->exists() && !MayHideSplit)
    return checkFreshPlan(Invocation);
  for (const Diagnostic &Message : Unread)
    print(llvm::errs(), Severity::Error, Message);
  return MayHideSplit ? Failed
                      : checkExisting(Read, Invocation, std::move(*Split));
}

} // namespace ksplit::tool

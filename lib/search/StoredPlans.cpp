#include "search/StoredPlans.h"
#include "plan/Naming.h"
#include "plan/StatementNames.h"
#include "program/stages/Settings.h"
#include "search/propose/Dispatch.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace ksplit::search {

plan::StoredPlan entryFor(const Subject &Kernel, const std::string &Root) {
  std::map<model::StatementId, std::string> Names =
      plan::nameStatements(*Kernel.Analysis);
  // The names hold the lines, and markers count as a part of the kernel.
  std::string Content = std::to_string(Kernel.kernel().Fingerprint) +
                        llvm::join(llvm::make_second_range(Names), " ");
  for (const plan::Cut &Marked : Kernel.Marked)
    Content += Names[Marked.At] + llvm::join(Marked.Order.Keys, ",");
  for (model::StatementId Loop : Kernel.MarkedTeam.Loops)
    Content += Names[Loop] + " team " + std::to_string(Kernel.MarkedTeam.Lanes);
  return {Kernel.kernel().DisplayName,
          relativePath(Kernel.kernel().Where.File, Root),
          "sm_" + Kernel.nvcc().Architecture,
          llvm::utohexstr(llvm::xxh3_64bits(Content), true)};
}

plan::StoredPlan entryOfChoice(const Decision &Verdict,
                               const std::string &Root) {
  if (Verdict.Splits && Verdict.Asked.Followed)
    return *Verdict.Asked.Followed;
  plan::StoredPlan Entry = entryFor(*Verdict.Kernel, Root);
  if (Verdict.Splits)
    Entry.Plan = plan::namePlan(*Verdict.Kernel->Analysis, Verdict.Best->Plan);
  return Entry;
}

/// Cuts a statement or two apart often give the same machine code.
static bool areTwins(const Candidate &One, const Candidate &Other) {
  auto ShapeOf = [](const program::Variant &Variant) {
    return std::tuple(Variant.FrameBytes, Variant.RegroupedCuts.size(),
                      Variant.Holds, Variant.Guard);
  };
  return One.Stages.size() > 1 && One.isPredictable() &&
         One.figures() == Other.figures() &&
         std::ranges::equal(One.Program->Variants, Other.Program->Variants, {},
                            ShapeOf, ShapeOf);
}

Contender contenderOf(const Subject &Kernel, const Candidate &Compiled) {
  const toolchain::Implied &Nvcc = Kernel.nvcc();
  const program::Program &Program = *Compiled.Program;
  Contender Own{plan::namePlan(*Kernel.Analysis, Compiled.Plan)};
  for (auto [Stage, Estimate] : llvm::zip(Program.stages(), Compiled.Stages))
    Own.Stages.push_back(
        {Kernel.Model.target(), Estimate.Compiled, Stage->Settings.Block,
         Kernel.Model.blockThreads(), Nvcc.hasRegisterCaps(),
         !program::whyNotReshaped(Program.Variants[Estimate.Variant], *Stage),
         Nvcc.canSpillToShared() &&
             program::maySpillToShared(Kernel.kernel())});
  for (const program::Variant &Variant : Program.Variants)
    // Regrouped threads read their frames out of order.
    Own.Variants.push_back(
        {Variant.RegroupedCuts.empty() ? Variant.FrameBytes : 0,
         Variant.hasOpenLoop()});
  if (Compiled.isPredictable() && std::isfinite(Kernel.Model.originalClocks()))
    Own.PredictedGain = Kernel.Model.originalClocks() / Compiled.Clocks;
  return Own;
}

std::vector<Contender> contendersOf(const Decision &Verdict) {
  std::vector<Contender> All;
  for (const Candidate &Compiled : Verdict.Contenders)
    if (std::none_of(
            Verdict.Contenders.data(), &Compiled,
            [&](const Candidate &Other) { return areTwins(Compiled, Other); }))
      All.push_back(contenderOf(*Verdict.Kernel, Compiled));
  return All;
}

/// \p Listed has all but the arms.
static llvm::Expected<plan::Plan>
withPlannersArms(const Subject &Kernel, plan::Plan Listed, plan::Blame Key) {
  auto Dispatch = planDispatch(Kernel, Listed.IsSelectedOnDevice);
  if (!Dispatch)
    return plan::blame(Key, "arms", Dispatch.takeError());
  size_t Count = Dispatch->Variants.size();
  if (Count == 0)
    return plan::blame(
        Key, "arms",
        fail(Problem::Plan, "it has no heavy arm for such a dispatch"));
  if (!Listed.Variants.empty() && Listed.Variants.size() != Count)
    return plan::blame(
        Key, "variants",
        fail(Problem::Plan,
             "it has settings for " + std::to_string(Listed.Variants.size()) +
                 " stages, and the arms give " + std::to_string(Count) +
                 "; without them, `ksplit report` shows the stages"));
  Listed.Variants.resize(Count);
  for (auto [Own, Picked] : llvm::zip(Listed.Variants, Dispatch->Variants))
    Own.Assumes = Picked.Assumes;
  return Listed;
}

static llvm::Expected<Candidate>
rebuild(const Subject &Kernel, const plan::StoredPlan &Entry, plan::Blame Key) {
  auto Plan = plan::resolvePlan(*Kernel.Analysis, Entry.Plan, Key);
  if (Plan && Entry.PlannerPicksArms)
    Plan = withPlannersArms(Kernel, *Plan, Key);
  if (!Plan)
    return Plan.takeError();
  auto Rebuilt = makeCandidate(Kernel, *Plan, Key);
  if (Rebuilt && Rebuilt->Stages.empty())
    return fail(Problem::Plan,
                "it leaves the kernel no effect, and so no stage");
  return Rebuilt;
}

llvm::Expected<Candidate> fromStored(const Subject &Kernel,
                                     const plan::StoredPlan &Entry) {
  std::string Key;
  auto Rebuilt = rebuild(Kernel, Entry, &Key);
  if (Rebuilt)
    return Rebuilt;
  Diagnostic Cause = toDiagnostic(Rebuilt.takeError());
  return fail({Entry.Places.of(Key), Problem::Plan,
               Cause.Where.Line
                   ? Cause.Message + " (" + describe(Cause.Where) + ")"
                   : Cause.Message,
               ""});
}

} // namespace ksplit::search

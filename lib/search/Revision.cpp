#include "search/Revision.h"
#include "program/cuts/Placement.h"
#include "search/cost/Trials.h"
#include "search/propose/Candidates.h"

namespace ksplit::search {

static void replaceBest(Decision &Verdict, Candidate Compiled) {
  Verdict.Contenders.push_back(
      std::exchange(*Verdict.Best, std::move(Compiled)));
  Verdict.Missed = Verdict.Best->Missed;
  Verdict.Asked.Followed.reset();
}

std::vector<std::string> placesOfCuts(const Decision &Verdict) {
  std::vector<plan::Cut> Cuts;
  for (const plan::Variant &Planned : Verdict.Best->Plan.Variants)
    llvm::append_range(Cuts, Planned.Cuts);
  std::vector<std::string> Places(Cuts.size());
  model::forEachStatement(Verdict.kernel(), [&](const model::Statement &Next) {
    for (auto [Cut, Place] : llvm::zip(Cuts, Places))
      if (Cut.At == Next.Id)
        Place = (Cut.IsAfter ? "after " : "before ") + describe(Next.Where);
  });
  return Places;
}

llvm::Error takeNextCandidate(Decision &Verdict) {
  if (Verdict.Contenders.empty())
    return fail(Problem::Usage, "there is no other candidate");
  Candidate Next = std::move(Verdict.Contenders.front());
  Verdict.Contenders.erase(Verdict.Contenders.begin());
  replaceBest(Verdict, std::move(Next));
  return llvm::Error::success();
}

/// The variant that loses the cut, or else the last if it has cuts. Otherwise
/// it is a new one, for the launches that ran the original.
static size_t takeEditedVariant(const CutChange &Change, plan::Plan &Plan) {
  if (Change.Dropped)
    for (size_t Index = 0, Number = *Change.Dropped;; ++Index) {
      std::vector<plan::Cut> &Cuts = Plan.Variants[Index].Cuts;
      if (Number < Cuts.size()) {
        Cuts.erase(Cuts.begin() + static_cast<ptrdiff_t>(Number));
        return Index;
      }
      Number -= Cuts.size();
    }
  if (Plan.IsSelectedOnDevice)
    Plan = {.Limits = Plan.Limits};
  if (Plan.Variants.empty() ||
      (Plan.assumesArguments() && Plan.Variants.back().Cuts.empty()))
    Plan.Variants.emplace_back();
  return Plan.Variants.size() - 1;
}

static llvm::Expected<Candidate> compile(Decision &Verdict, Candidate Guessed) {
  std::vector<Trial> Alone = {{&Verdict, {std::move(Guessed)}}};
  if (llvm::Error Failure = compileAll(Alone, 1))
    return Failure;
  if (std::optional<Diagnostic> Refusal = std::exchange(Verdict.Refusal, {}))
    return fail(*Refusal);
  return std::move(Alone.front().Candidates.front());
}

/// A variant that has lost its last cut goes.
static llvm::Expected<Candidate> withVariant(const Subject &Kernel,
                                             plan::Plan Plan, size_t Index) {
  plan::Variant &Edited = Plan.Variants[Index];
  if (Edited.Cuts.empty()) {
    Plan.Variants.erase(Plan.Variants.begin() + static_cast<ptrdiff_t>(Index));
    if (Plan.Variants.empty())
      return fail(Problem::Cut, "that is the only cut",
                  "n leaves the kernel alone");
    return makeCandidate(Kernel, Plan);
  }
  auto Alone =
      makeRegrouped({Kernel, Plan.Limits, false, Edited.Assumes}, Edited,
                    /*IsAsked=*/true);
  if (!Alone || Plan.Variants.size() == 1)
    return Alone;
  Edited = Alone->Plan.Variants.front();
  return makeCandidate(Kernel, Plan);
}

llvm::Error changeCuts(Decision &Verdict, const CutChange &Change) {
  plan::Plan Plan = Verdict.Best->Plan;
  // A team has no cuts to number or to change.
  std::erase_if(Plan.Variants, std::mem_fn(&plan::Variant::hasTeam));
  size_t Index = takeEditedVariant(Change, Plan);
  plan::Variant &Edited = Plan.Variants[Index];
  if (Change.Added) {
    std::vector<plan::Cut> New =
        program::cutsAt(Verdict.kernel(), *Change.Added);
    if (New.empty())
      return fail({*Change.Added, Problem::Cut,
                   "no statement that this kernel runs follows here",
                   "l lists the lines"});
    llvm::append_range(Edited.Cuts, New);
  }
  // The stages will be others, and so may be their mappings.
  for (plan::Cut &Cut : Edited.Cuts)
    if (Cut.Order.Keys.empty())
      Cut.Regrouping = plan::NoRegrouping;
  llvm::sort(Edited.Cuts);
  Edited.Cuts.erase(llvm::unique(Edited.Cuts), Edited.Cuts.end());
  Edited.Settings.Stages.clear();
  Edited.Settings.Rounds = 0;
  auto Guessed = withVariant(*Verdict.Kernel, Plan, Index);
  if (!Guessed)
    return Guessed.takeError();
  auto Compiled = compile(Verdict, std::move(*Guessed));
  if (!Compiled)
    return Compiled.takeError();
  replaceBest(Verdict, std::move(*Compiled));
  return llvm::Error::success();
}

} // namespace ksplit::search

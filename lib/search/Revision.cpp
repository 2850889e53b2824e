#include "search/Revision.h"
#include "program/cuts/Placement.h"
#include "search/cost/Trials.h"
#include "search/propose/Candidates.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::search {

static void replaceBest(Decision &Verdict, Candidate Compiled) {
  Verdict.Contenders.push_back(
      std::exchange(*Verdict.Best, std::move(Compiled)));
  Verdict.Missed = Verdict.Best->Missed;
  Verdict.Asked.Followed.reset();
}

/// They differ only in their constants and settings, and so change together.
static bool areTwins(const plan::Variant &One, const plan::Variant &Other) {
  return One.Assumes.LeftOut == Other.Assumes.LeftOut && One.Cuts == Other.Cuts;
}

/// The first of each set of twins.
static std::vector<plan::Variant> distinctVariants(const plan::Plan &Plan) {
  std::vector<plan::Variant> Distinct;
  for (const plan::Variant &Planned : Plan.Variants)
    if (llvm::none_of(Distinct, std::bind_front(areTwins, Planned)))
      Distinct.push_back(Planned);
  return Distinct;
}

std::vector<std::string> placesOfCuts(const Decision &Verdict) {
  std::vector<plan::Cut> Cuts;
  for (const plan::Variant &Planned : distinctVariants(Verdict.Best->Plan))
    llvm::append_range(Cuts, Planned.Cuts);
  std::vector<std::string> Places(Cuts.size());
  model::forEachStatement(Verdict.kernel(), [&](const model::Statement &Next) {
    for (auto [Cut, Place] : llvm::zip(Cuts, Places))
      if (Cut.At == Next.Id)
        Place = (Cut.IsAfter ? "after " : "before ") + describe(Next.Where) +
                (Cut.Order.Keys.empty()
                     ? ""
                     : ", sorting by " + llvm::join(Cut.Order.Keys, " and "));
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

/// The variant that has cut number \p Index, which becomes its place there.
static plan::Variant ownerOfCut(const plan::Plan &Plan, size_t &Index) {
  for (const plan::Variant &Planned : distinctVariants(Plan)) {
    if (Index < Planned.Cuts.size())
      return Planned;
    Index -= Planned.Cuts.size();
  }
  llvm_unreachable("placesOfCuts lists no other");
}

/// The last, if it has cuts or takes every launch. Otherwise it is a new one,
/// for the launches that ran the original.
static plan::Variant variantToCut(plan::Plan &Plan) {
  if (Plan.IsSelectedOnDevice)
    Plan = {.Limits = Plan.Limits};
  if (Plan.Variants.empty() ||
      (Plan.Variants.back().Cuts.empty() &&
       (Plan.leavesOutArms() ||
        !Plan.Variants.back().Assumes.Constants.empty())))
    Plan.Variants.emplace_back();
  return Plan.Variants.back();
}

static llvm::Expected<Candidate> compile(Decision &Verdict, Candidate Guessed) {
  std::vector<Trial> Alone = {{&Verdict, {std::move(Guessed)}}};
  if (llvm::Error Failure = compileAll(Alone, 1))
    return Failure;
  if (std::optional<Diagnostic> Refusal = std::exchange(Verdict.Refusal, {}))
    return fail(*Refusal);
  return std::move(Alone.front().Candidates.front());
}

/// Gives \p Cuts to \p Old and its twins. One that is left with no cut, no
/// constant and no edit goes.
static llvm::Expected<Candidate> withCuts(const Subject &Kernel,
                                          plan::Plan Plan,
                                          const plan::Variant &Old,
                                          const std::vector<plan::Cut> &Cuts) {
  bool IsAlone = Plan.Variants.size() == 1;
  for (plan::Variant &Planned : std::exchange(Plan.Variants, {})) {
    if (!areTwins(Planned, Old)) {
      Plan.Variants.push_back(Planned);
      continue;
    }
    Planned.Cuts = Cuts;
    Planned.Settings.Stages.clear();
    Planned.Settings.Rounds = 0;
    if (Cuts.empty()) {
      if (!Planned.Assumes.Constants.empty() || Planned.Settings.hasEdits())
        Plan.Variants.push_back(Planned);
      continue;
    }
    auto Alone = makeRegrouped({Kernel, Plan.Limits, false, Planned.Assumes},
                               Planned, /*IsAsked=*/true);
    if (!Alone || IsAlone)
      return Alone;
    Plan.Variants.push_back(Alone->Plan.Variants.front());
  }
  if (Plan.Variants.empty())
    return fail(Problem::Cut, "that is the only cut",
                "n leaves the kernel alone");
  return makeCandidate(Kernel, Plan);
}

llvm::Error changeCuts(Decision &Verdict, const CutChange &Change) {
  plan::Plan Plan = Verdict.Best->Plan;
  // That for small grids has no cuts to change.
  std::erase_if(Plan.Variants, std::mem_fn(&plan::Variant::isForSmallGrids));
  size_t Index = Change.Dropped.value_or(0);
  plan::Variant Old =
      Change.Dropped ? ownerOfCut(Plan, Index) : variantToCut(Plan);
  std::vector<plan::Cut> Cuts = Old.Cuts;
  plan::Order Moved;
  if (Change.Dropped) {
    Moved = Cuts[Index].Order;
    Cuts.erase(Cuts.begin() + static_cast<ptrdiff_t>(Index));
  }
  if (Change.Added) {
    std::vector<plan::Cut> New =
        program::cutsAt(Verdict.kernel(), *Change.Added);
    if (New.empty())
      return fail({*Change.Added, Problem::Cut,
                   "no statement that this kernel runs follows here",
                   "l lists the lines"});
    for (plan::Cut &Cut : New) {
      auto IsThere = [&](const plan::Cut &Other) {
        return Other.At == Cut.At && Other.IsAfter == Cut.IsAfter;
      };
      if (!Moved.Keys.empty()) {
        Cut.sortBy(Moved);
        llvm::erase_if(Cuts, IsThere);
      }
      if (llvm::none_of(Cuts, IsThere))
        Cuts.push_back(Cut);
    }
  }
  // The stages will be others, and so may be their mappings.
  for (plan::Cut &Cut : Cuts)
    if (Cut.Order.Keys.empty())
      Cut.Regrouping = plan::NoRegrouping;
  llvm::sort(Cuts);
  auto Guessed = withCuts(*Verdict.Kernel, Plan, Old, Cuts);
  if (!Guessed)
    return Guessed.takeError();
  auto Compiled = compile(Verdict, std::move(*Guessed));
  if (!Compiled)
    return Compiled.takeError();
  replaceBest(Verdict, std::move(*Compiled));
  return llvm::Error::success();
}

} // namespace ksplit::search

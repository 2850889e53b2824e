#include "search/Revision.h"
#include "program/cuts/Placement.h"

namespace ksplit::search {

static void replaceBest(Decision &Made, Candidate Chosen) {
  Made.Contenders.push_back(std::exchange(*Made.Best, std::move(Chosen)));
  Made.Missed = Made.Best->Missed;
  Made.Followed.reset();
}

std::vector<std::string> placesOfCuts(const Decision &Made) {
  const std::vector<plan::Cut> &Cuts = Made.Best->Wanted.Cuts;
  std::vector<std::string> Places(Cuts.size());
  model::forEachStatement(Made.kernel(), [&](const model::Statement &Next) {
    for (auto [Each, Place] : llvm::zip(Cuts, Places))
      if (Each.At == Next.Id)
        Place = (Each.IsAfter ? "after " : "before ") + describe(Next.Where);
  });
  return Places;
}

llvm::Error takeNextCandidate(Decision &Made) {
  if (Made.Contenders.empty())
    return fail(Problem::Usage, "there is no other candidate");
  Candidate Next = std::move(Made.Contenders.front());
  Made.Contenders.erase(Made.Contenders.begin());
  replaceBest(Made, std::move(Next));
  return llvm::Error::success();
}

llvm::Error changeCuts(Decision &Made, const CutChange &Change) {
  plan::Plan Wanted = Made.Best->Wanted;
  std::set<plan::Cut> Cuts(Wanted.Cuts.begin(), Wanted.Cuts.end());
  if (Change.Dropped)
    Cuts.erase(Wanted.Cuts[*Change.Dropped]);
  if (Change.Added) {
    std::vector<plan::Cut> New = program::cutsAt(Made.kernel(), *Change.Added);
    if (New.empty())
      return fail({*Change.Added, Problem::Cut,
                   "no statement that this kernel runs follows here",
                   "l lists the lines"});
    Cuts.insert(New.begin(), New.end());
  }
  if (Cuts.empty())
    return fail(Problem::Cut, "that is the only cut",
                "n leaves the kernel alone");
  Wanted.Cuts.assign(Cuts.begin(), Cuts.end());
  Wanted.IsQueued = false;
  Wanted.LeftOut.clear();
  auto Tried = tryPlan(Made, Wanted);
  if (!Tried)
    return Tried.takeError();
  replaceBest(Made, std::move(*Tried));
  return llvm::Error::success();
}

} // namespace ksplit::search

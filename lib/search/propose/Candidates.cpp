#include "search/propose/Candidates.h"
#include "analysis/flow/Slice.h"
#include "analysis/host/Simplify.h"
#include "program/cuts/Arms.h"
#include "search/mappings/MappingModel.h"
#include "search/propose/Survey.h"
#include <cmath>

namespace ksplit::search {
using namespace analysis;
using namespace model;

namespace {

using CutList = std::vector<plan::Cut>;

constexpr unsigned MostCuts = 4;
constexpr unsigned MostGroups = 4;
/// How many statements the search may rebuild, over all its trials.
constexpr size_t StatementBudget = 400000;

class Searcher {
public:
  Shortlist Result;

  explicit Searcher(const SearchSpace &In)
      : In(In), Analysis(*In.Kernel.Analysis) {}

  /// Adds one cut at a time to the best plans so far.
  void searchCuts(llvm::ArrayRef<StatementId> Points) {
    std::vector<CutList> Bases = {{}};
    double Best = HUGE_VAL;
    for (unsigned Count = 1; Count <= MostCuts; ++Count) {
      std::set<CutList> Proposals;
      for (const CutList &Base : Bases)
        for (StatementId At : Points) {
          CutList Longer = Base;
          Longer.push_back({At});
          llvm::sort(Longer);
          if (!llvm::is_contained(Base, plan::Cut{At}))
            Proposals.insert(std::move(Longer));
        }
      auto Ranked = rank(affordableFirst(Proposals), 2);
      if (Ranked.empty() || (Ranked.front().second.Clocks > 0.98 * Best &&
                             !(In.IsThorough && Count < MostCuts)))
        return;
      Best = Ranked.front().second.Clocks;
      Bases.clear();
      for (auto &[Cuts, Built] : Ranked) {
        Bases.push_back(Cuts);
        Result.Candidates.push_back(std::move(Built));
      }
    }
  }

  void searchRegroupings(const Node &Root) {
    for (plan::MappingKind Kind : AllMappings)
      for (auto &[Cuts, Built] : rank(modelOf(Kind).propose(Analysis, Root), 2))
        Result.Candidates.push_back(std::move(Built));
  }

  void searchGroups(llvm::ArrayRef<const Node *> Blocks) {
    for (unsigned Count = 2; Count <= MostGroups; ++Count) {
      std::vector<CutList> Proposals;
      for (const Node *Block : Blocks)
        llvm::append_range(Proposals, groupOutputs(In.Kernel, *Block, Count));
      for (auto &[Cuts, Built] : rank(Proposals, 1))
        Result.Candidates.push_back(std::move(Built));
    }
  }

private:
  size_t costOf(const CutList &Cuts) const {
    return Analysis.kernel().Body.Children.size() +
           Analysis.effects().Accesses.size() / 4 +
           Analysis.kernel().StatementCount * Cuts.size();
  }

  /// Those that the budget covers are spread over the whole kernel.
  std::vector<CutList>
  affordableFirst(const std::set<CutList> &Proposals) const {
    size_t Cost = 0;
    for (const CutList &Cuts : Proposals)
      Cost += costOf(Cuts);
    size_t Left = StatementBudget - std::min(Spent, StatementBudget - 1);
    size_t Stride = std::min(Cost / Left + 1, Proposals.size());
    std::vector<CutList> Ordered;
    for (bool IsAffordable : {true, false})
      for (auto [Index, Cuts] : llvm::enumerate(Proposals))
        if ((Index % Stride == Stride / 2) == IsAffordable)
          Ordered.push_back(Cuts);
    return Ordered;
  }

  std::vector<std::pair<CutList, Candidate>>
  rank(const std::vector<CutList> &Proposals, size_t Count) {
    std::vector<std::pair<CutList, Candidate>> Ranked;
    for (const CutList &Cuts : Proposals) {
      CutList Places = Cuts;
      for (plan::Cut &Cut : Places)
        Cut.Regrouping = plan::NoRegrouping;
      if (!Tried.insert(Places).second)
        continue;
      if (Spent > StatementBudget && !Ranked.empty())
        break;
      Spent += costOf(Cuts);
      auto Built = makeRegrouped(In, {.Cuts = Cuts}, /*IsAsked=*/false);
      if (!Built) {
        Diagnostic Why = toDiagnostic(Built.takeError());
        if (!Result.Missed && Places != Cuts &&
            llvm::expectedToOptional(
                makeCandidate(In.Kernel, In.planOf({.Cuts = Places}))))
          Result.Missed = Why;
        if (!Result.Refusal && Why.Kind != Problem::Outputs)
          Result.Refusal = std::move(Why);
        continue;
      }
      if (Built->Stages.size() < 2)
        continue;
      auto Place = llvm::find_if(Ranked, [&](const auto &Other) {
        return isBetter(*Built, Other.second);
      });
      Ranked.emplace(Place, Cuts, std::move(*Built));
      if (Ranked.size() > Count)
        Ranked.pop_back();
    }
    return Ranked;
  }

  const SearchSpace &In;
  Facts &Analysis;
  std::set<CutList> Tried;
  size_t Spent = 0;
};

/// A later stage runs the whole grid again, so regrouping may only cost.
bool comesBack(const Candidate &Regrouped) {
  return llvm::any_of(
      Regrouped.Program->stages(), [](const program::Stage *Stage) {
        return Stage->Number != 0 && Stage->Regrouping == plan::NoRegrouping;
      });
}

/// Of the arms that the variant lacks, or that no likely launch reaches.
plan::StatementIds deadStatementsOf(const SearchSpace &In) {
  Facts &Analysis = *In.Kernel.Analysis;
  std::vector<program::Arm> Arms =
      program::findArms(Analysis, Overlap(Analysis), /*MayLoad=*/false);
  std::vector<const program::Arm *> Dead =
      llvm::cantFail(program::armsAt(Arms, In.Assumes.LeftOut));
  HostExpr Usual = usualArguments(Analysis.kernel(), Arms);
  for (const program::Arm &Taken : Arms)
    if (!mayHold(HostExpr::allOf({Taken.Runs, Usual})))
      Dead.push_back(&Taken);
  return program::statementsOf(Dead);
}

} // namespace

llvm::Expected<Candidate> makeRegrouped(const SearchSpace &In,
                                        const plan::Variant &Planned,
                                        bool IsAsked) {
  auto Plain = makeCandidate(In.Kernel, In.planOf(Planned));
  if (IsAsked && Plain && Plain->Stages.empty())
    return fail({In.Kernel.kernel().Where, Problem::Cut,
                 "the kernel has no effect, so no stage has", ""});
  if (!Plain || regroupingOf(Planned) != plan::NoRegrouping ||
      In.Limits.HasNoFallback || !Planned.Settings.Moved.empty())
    return Plain;
  for (plan::MappingKind Kind : AllMappings) {
    auto Suits = [&](const CutList &Cuts) {
      return modelOf(Kind).suits(*In.Kernel.Analysis, {.Cuts = Cuts},
                                 Plain->Program->Variants.front(), IsAsked);
    };
    if (!Suits(Planned.Cuts))
      continue;
    // All cuts, or else only those that call for it by themselves.
    std::vector<plan::Variant> Attempts = {Planned, Planned};
    for (auto [Any, Suited] : llvm::zip(Attempts[0].Cuts, Attempts[1].Cuts)) {
      Any.Regrouping = Kind;
      if (Suits({Suited}))
        Suited.Regrouping = Kind;
    }
    if (Attempts[1] == Attempts[0] || Attempts[1] == Planned)
      Attempts.pop_back();
    for (const plan::Variant &Attempt : Attempts) {
      auto Regrouped = makeCandidate(In.Kernel, In.planOf(Attempt));
      if (!Regrouped)
        Plain->Missed = toDiagnostic(Regrouped.takeError());
      else if (!comesBack(*Regrouped) || Regrouped->Clocks < Plain->Clocks)
        return Regrouped;
    }
  }
  return Plain;
}

std::vector<Candidate> findLongShots(const SearchSpace &In) {
  constexpr size_t MostKept = 2;
  Facts &Analysis = *In.Kernel.Analysis;
  Node Root = flowToSurvey(Analysis, deadStatementsOf(In));
  std::vector<Candidate> All;
  for (plan::MappingKind Kind : AllMappings)
    for (const CutList &Cuts : modelOf(Kind).proposeToMeasure(Analysis, Root))
      if (auto Built = llvm::expectedToOptional(
              makeCandidate(In.Kernel, In.planOf({.Cuts = Cuts})));
          Built && Built->Stages.size() > 1 &&
          Built->Clocks < In.Kernel.Model.originalClocks())
        All.push_back(std::move(*Built));
  std::ranges::sort(All, isBetter);
  All.resize(std::min(All.size(), MostKept));
  return All;
}

Shortlist findCuts(const SearchSpace &In) {
  Facts &Analysis = *In.Kernel.Analysis;
  plan::StatementIds Dead = deadStatementsOf(In);
  Node Root = flowToSurvey(Analysis, Dead);
  Survey Sites =
      survey(Analysis, Root,
             latencyOf(Dead.empty() ? Analysis.effects().Cost
                                    : summarize(Analysis.kernel(), Root).Cost));
  Searcher Search(In);
  Search.searchRegroupings(Root);
  Search.searchGroups(Sites.Blocks);
  // A stage whose threads work alone may have a smaller block.
  constexpr size_t MostBorders = 16;
  if (In.Limits.BlockThreads)
    llvm::append_range(Sites.Points,
                       llvm::ArrayRef(Sites.Borders).take_front(MostBorders));
  Search.searchCuts(Sites.Points);
  plan::Variant Phased;
  for (StatementId At : Sites.Phases)
    Phased.Cuts.push_back({At});
  llvm::sort(Phased.Cuts);
  if (!Phased.Cuts.empty())
    Search.Result.Phased =
        llvm::expectedToOptional(makeCandidate(In.Kernel, In.planOf(Phased)));
  return std::move(Search.Result);
}

} // namespace ksplit::search

#include "search/propose/TeamLoops.h"
#include "analysis/flow/Slice.h"
#include "program/teams/Forming.h"
#include "search/cost/TeamCost.h"

namespace ksplit::search {
using analysis::Node;
using program::SharedLoop;

plan::Variant teamOf(llvm::ArrayRef<const SharedLoop *> Loops, unsigned Lanes) {
  plan::Variant Planned;
  Planned.Settings.Team.Lanes = Lanes;
  for (const SharedLoop *Loop : Loops)
    Planned.Settings.Team.Loops.insert(Loop->Source->Id);
  return Planned;
}

void TeamLoops::collect(const Node &Part, double Runs,
                        std::optional<size_t> Outer) {
  // A lighter one matters only if its length is unknown.
  constexpr double LeastShare = 0.005;
  analysis::Facts &Analysis = *Kernel.Analysis;
  if (Part.IsRuledOut)
    return;
  if (Part.Kind == model::Shape::Loop) {
    double Share = Runs * soloClocksOf(summarize(Kernel.kernel(), Part).Cost) /
                   WholeClocks;
    if (Share >= LeastShare || Part.Iterations == 0) {
      Loops.push_back({Part.Source, Outer, Share, Part.Iterations == 0});
      Outer = Loops.size() - 1;
    }
    Runs *= Part.likelyIterations();
  }
  for (const Node &Child : Part.Children)
    collect(Child, Runs, Outer);
  if (!Part.Own)
    return;
  for (model::CallId Id : Part.Own->Calls) {
    const model::Call &Site = Kernel.kernel().Calls[Id];
    const analysis::Work &Cost = Analysis.effectsOf(Id).Cost;
    if (Cost.HasLoop && !Site.Obstacle)
      collect(Analysis.flowOf(Site.Body), Runs, Outer);
    else if (Cost.IsGuessed)
      Loops.push_back({Part.Source, Outer, 0, true});
  }
}

TeamLoops::TeamLoops(const Subject &Kernel)
    : Kernel(Kernel), WholeClocks(std::max(
                          1.0, soloClocksOf(Kernel.Analysis->effects().Cost))) {
  constexpr double LeastShare = 0.02;
  // Each costs a trace of the whole kernel.
  constexpr size_t MostStatements = 20'000;
  constexpr size_t MostTried = 32;
  analysis::Facts &Analysis = *Kernel.Analysis;
  collect(Analysis.flowOf(Kernel.kernel().Body), 1, std::nullopt);
  std::vector<Loop *> Heaviest;
  for (Loop &Found : Loops)
    if (Found.Share >= LeastShare ||
        Kernel.MarkedTeam.Loops.contains(Found.Source->Id))
      Heaviest.push_back(&Found);
  std::ranges::sort(Heaviest, {}, [](const Loop *Found) {
    return std::pair(-Found->Share, Found);
  });
  Heaviest.resize(std::min(
      {Heaviest.size(), MostTried,
       1 + MostStatements / std::max(1U, Kernel.kernel().StatementCount)}));
  for (Loop *Tried : Heaviest) {
    plan::Variant Alone;
    Alone.Settings.Team = {plan::MostLanes, {Tried->Source->Id}};
    auto Built =
        program::buildProgram(Analysis, Kernel.Launches.Same, {{Alone}});
    if (!Built)
      Tried->Obstacle = toDiagnostic(Built.takeError());
    else if (!Built->stages().empty())
      Tried->Shared = Built->stages().front()->Team.Loops.front();
  }
}

bool TeamLoops::isWithin(const Loop &Inner, const Loop &Outer) const {
  return &Inner == &Outer ||
         (Inner.Outer && isWithin(Loops[*Inner.Outer], Outer));
}

std::vector<const SharedLoop *>
TeamLoops::bestFor(unsigned Lanes, double LeastGain, bool OnlyCounted) const {
  struct Choice {
    double Saved = 0;
    std::vector<const SharedLoop *> Shared;
  };
  // The last stands for the kernel.
  std::vector<Choice> Within(Loops.size() + 1);
  for (size_t Index = Loops.size(); Index-- > 0;) {
    Choice &Best = Within[Index];
    if (const std::optional<SharedLoop> &Own = Loops[Index].Shared;
        Own && (Own->Count || Own->Trips || !OnlyCounted)) {
      double Before = soloClocksOf(originalWorkOf(*Own));
      double After = soloClocksOf(teamWorkOf(*Own, Lanes));
      if (Before >= LeastGain * After && Before - After >= Best.Saved)
        Best = {Before - After, {&*Own}};
    }
    Choice &Around = Within[Loops[Index].Outer.value_or(Loops.size())];
    Around.Saved += Best.Saved;
    llvm::append_range(Around.Shared, Best.Shared);
  }
  return Within.back().Shared;
}

std::set<unsigned> TeamLoops::likelyLanes() const {
  std::set<unsigned> Lanes;
  for (const Loop &Found : Loops) {
    if (!Found.Shared)
      continue;
    unsigned Count = Found.Shared->Count.value_or(~0U);
    if (Count <= plan::MostLanes)
      Lanes.insert(std::max(Count, plan::LeastLanes));
    for (unsigned Usual : {4, 8, 16, 32})
      if (Usual < Count)
        Lanes.insert(Usual);
  }
  return Lanes;
}

bool TeamLoops::leavesOpenLoop(
    llvm::ArrayRef<const SharedLoop *> Shared) const {
  return llvm::any_of(Loops, [&](const Loop &Open) {
    return Open.IsGuessed && llvm::none_of(Loops, [&](const Loop &Taken) {
             return Taken.Shared &&
                    llvm::is_contained(Shared, &*Taken.Shared) &&
                    (isWithin(Taken, Open) || isWithin(Open, Taken));
           });
  });
}

} // namespace ksplit::search

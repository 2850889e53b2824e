#include "search/propose/TeamLoops.h"
#include "analysis/flow/Slice.h"
#include "program/cuts/Arms.h"
#include "program/teams/CommonArrays.h"
#include "search/cost/TeamCost.h"
#include "support/Log.h"

namespace ksplit::search {
using analysis::Node;
using program::SharedLoop;

plan::Variant baseOfTeams(const Subject &Kernel) {
  analysis::Facts &Analysis = *Kernel.Analysis;
  plan::Variant Base;
  bool FollowsFill = false;
  for (const model::Statement &Next : Kernel.kernel().Body.Children) {
    if (FollowsFill)
      Base.Cuts = {{Next.Id}};
    FollowsFill = (traitsOf(Analysis.flowOf(Next)) & model::Collective) != 0;
  }
  return FollowsFill ? plan::Variant() : Base;
}

plan::StatementIds findCommonArrays(const Subject &Kernel) {
  // Lanes hand each other a smaller one about as fast.
  constexpr uint64_t LeastBytes = 65;
  constexpr size_t MostArrays = 16;
  plan::StatementIds Declarations;
  forEachStatement(Kernel.kernel(), [&](const model::Statement &Next) {
    if (Declarations.size() < MostArrays && Next.Declares.size() == 1 &&
        Kernel.kernel().Variables[Next.Declares.front()].Size >= LeastBytes &&
        llvm::expectedToOptional(
            program::commonArrayOf(*Kernel.Analysis, Next.Id)))
      Declarations.insert(Next.Id);
  });
  return Declarations;
}

plan::Variant TeamLoops::variantOf(const SharedLoops &Shared,
                                   unsigned Lanes) const {
  plan::Variant Planned = Base;
  Planned.Settings.Team.Lanes = Lanes;
  for (const SharedLoop *Loop : Shared)
    Planned.Settings.Team.Loops.insert(Loop->Source->Id);
  if (!Shared.empty() &&
      llvm::none_of(Shared, std::mem_fn(&SharedLoop::HasList)))
    Planned.Settings.Team.ListBytes = 0;
  return Planned;
}

void TeamLoops::collect(const Node &Part, double Runs,
                        std::optional<size_t> Outer, bool IsOptional) {
  // A lighter one matters only if its length is unknown.
  constexpr double LeastShare = 0.005;
  analysis::Facts &Analysis = *Kernel.Analysis;
  if (Part.IsRuledOut)
    return;
  IsOptional |= InArms.contains(Part.Id);
  if (Part.Kind == model::Shape::Loop) {
    analysis::Effects Does = summarize(Kernel.kernel(), Part);
    Loop Found{Part.Source,
               Outer,
               Runs * soloClocksOf(Does.Cost) / WholeClocks,
               Part.Iterations == 0,
               Does.Writes.intersects(Common),
               IsOptional};
    if (Found.Share >= LeastShare || Found.IsGuessed || Found.WritesCommon) {
      Loops.push_back(Found);
      Outer = Loops.size() - 1;
    }
    Runs *= Part.likelyIterations();
  }
  for (const Node &Child : Part.Children)
    collect(Child, Runs, Outer, IsOptional);
  if (!Part.Own)
    return;
  for (model::CallId Id : Part.Own->Calls) {
    const model::Call &Site = Kernel.kernel().Calls[Id];
    const analysis::Work &Cost = Analysis.effectsOf(Id).Cost;
    if (Cost.HasLoop && !Site.Obstacle)
      collect(Analysis.flowOf(Site.Body), Runs, Outer, IsOptional);
    else if (Cost.IsGuessed)
      Loops.push_back({Part.Source, Outer, 0, true});
  }
}

TeamLoops::TeamLoops(const Subject &Kernel, plan::Variant Base)
    : Kernel(Kernel), Base(std::move(Base)),
      WholeClocks(
          std::max(1.0, soloClocksOf(Kernel.Analysis->effects().Cost))) {
  constexpr double LeastShare = 0.02;
  // Each costs a trace of the whole kernel.
  constexpr size_t MostStatements = 20'000;
  constexpr size_t MostTried = 48;
  constexpr unsigned LeastUseful = 8;
  analysis::Facts &Analysis = *Kernel.Analysis;
  for (model::VariableId Id :
       program::commonArraysOf(Kernel.kernel(), this->Base.Settings.Team))
    Common.set(Kernel.kernel().Variables[Id].FirstPlace);
  for (const program::Arm &Taken : program::findArms(
           Analysis, analysis::Overlap(Analysis, Kernel.Launches.Same),
           /*MayLoad=*/true))
    InArms.merge(program::statementsOf({&Taken}));
  collect(Analysis.flowOf(Kernel.kernel().Body), 1, std::nullopt, false);
  std::vector<Loop *> Heaviest;
  for (Loop &Found : Loops)
    if (Found.Share >= LeastShare || Found.WritesCommon ||
        (Found.IsGuessed && Found.Source->Kind == model::Shape::Loop))
      Heaviest.push_back(&Found);
  std::ranges::sort(Heaviest, {}, [](const Loop *Found) {
    return std::pair(-Found->Share, Found);
  });
  Heaviest.resize(std::min(
      {Heaviest.size(), MostTried,
       1 + MostStatements / std::max(1U, Kernel.kernel().StatementCount)}));
  for (Loop *Tried : Heaviest) {
    if (Kernel.isOutOfTime())
      return;
    // Nothing within a loop of independent iterations does better than that.
    if (llvm::any_of(Loops, [&](const Loop &Outer) {
          return Outer.Shared && !Outer.Shared->Dependence &&
                 Outer.Shared->Count >= LeastUseful && isWithin(*Tried, Outer);
        }))
      continue;
    tryAlone(*Tried);
  }
}

void TeamLoops::tryAlone(Loop &Tried) const {
  Tried.Shared.reset();
  plan::Variant Alone = variantOf({}, plan::MostLanes);
  Alone.Settings.Team.Loops = {Tried.Source->Id};
  auto Built =
      program::buildProgram(*Kernel.Analysis, Kernel.Launches.Same, {{Alone}});
  if (!Built)
    Tried.Obstacle = toDiagnostic(Built.takeError());
  else
    Tried.Shared = Built->stages().back()->Team.Loops.front();
  if (const std::optional<Diagnostic> &Why =
          Tried.Shared ? Tried.Shared->Dependence : Tried.Obstacle)
    logDetail(describe(Tried.Source->Where) + ": for a team: " + Why->Message);
}

std::optional<TeamLoops> TeamLoops::withLists(unsigned Bytes) const {
  TeamLoops Listing = *this;
  Listing.Base.Settings.Team.ListBytes = Bytes;
  bool Helps = false;
  for (Loop &Found : Listing.Loops)
    if (Found.Shared && !Found.Shared->OrderedLoops.empty() &&
        !Kernel.isOutOfTime()) {
      Listing.tryAlone(Found);
      Helps |= Found.Shared && Found.Shared->HasList;
    }
  return Helps ? std::optional(std::move(Listing)) : std::nullopt;
}

bool TeamLoops::isWithin(const Loop &Inner, const Loop &Outer) const {
  return &Inner == &Outer ||
         (Inner.Outer && isWithin(Loops[*Inner.Outer], Outer));
}

SharedLoops TeamLoops::bestFor(unsigned Lanes, double LeastGain,
                               bool OnlySure) const {
  // Some loops, each with the clocks that it saves.
  using Choice = std::vector<std::pair<const SharedLoop *, double>>;
  auto SavedBy = [](const Choice &Some) {
    return llvm::sum_of(llvm::make_second_range(Some), 0.0);
  };
  // The last stands for the kernel.
  std::vector<Choice> Within(Loops.size() + 1);
  for (size_t Index = Loops.size(); Index-- > 0;) {
    Choice &Best = Within[Index];
    if (const std::optional<SharedLoop> &Own = Loops[Index].Shared;
        Own && (!OnlySure ||
                ((Own->Count || Own->Trips) && !Loops[Index].IsOptional))) {
      double Before = soloClocksOf(originalWorkOf(*Own));
      double After = soloClocksOf(teamWorkOf(*Own, Lanes));
      // One lane would otherwise write all those elements, and the rest wait.
      if (Loops[Index].WritesCommon && !Own->Dependence)
        Before = std::max(Before + After, LeastGain * After);
      Choice Nested;
      llvm::copy_if(Best, std::back_inserter(Nested), [&](const auto &Inner) {
        return !Own->HasList && Own->OrderedLoops.contains(Inner.first->Source);
      });
      bool Pays =
          Before >= LeastGain * std::max(After - SavedBy(Nested), 0.0) &&
          Before > After;
      Nested.emplace_back(&*Own, Before - After);
      if (Pays && SavedBy(Nested) >= SavedBy(Best))
        Best = std::move(Nested);
    }
    llvm::append_range(Within[Loops[Index].Outer.value_or(Loops.size())], Best);
  }
  auto Shared = llvm::make_first_range(Within.back());
  return {Shared.begin(), Shared.end()};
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

bool TeamLoops::leavesOpenLoop(const SharedLoops &Shared) const {
  return llvm::any_of(Loops, [&](const Loop &Open) {
    return Open.IsGuessed && llvm::none_of(Loops, [&](const Loop &Taken) {
             return Taken.Shared &&
                    llvm::is_contained(Shared, &*Taken.Shared) &&
                    (isWithin(Taken, Open) || isWithin(Open, Taken));
           });
  });
}

} // namespace ksplit::search

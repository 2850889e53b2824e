#include "search/Candidates.h"
#include "analysis/Slice.h"
#include <cmath>

namespace ksplit::search {
using namespace analysis;
using namespace model;

namespace {

constexpr unsigned MostCuts = 4;
constexpr unsigned MostGroups = 4;
/// How many statements the search may rebuild, over all its trials.
constexpr size_t StatementBudget = 400000;

/// The calls that a cut could enter.
void collectExpandable(Facts &Known, const Statement &From, CallSet &Found) {
  if (From.Kind == Shape::Loop || !From.Indivisible.empty())
    return;
  for (const Statement &Child : From.Children)
    collectExpandable(Known, Child, Found);
  if (From.Kind != Shape::Code)
    return;
  // A cut before or after a light call is as good as one in it.
  constexpr double LeastShare = 0.1;
  for (CallId Id : Known.effectsOf(From).Calls)
    if (!Known.kernel().Calls[Id].Obstacle &&
        latencyOf(Known.effectsOf(Id).Cost) >=
            LeastShare * latencyOf(Known.effects().Cost)) {
      Found.insert(Id);
      collectExpandable(Known, Known.kernel().Calls[Id].Body, Found);
    }
}

/// Finds the points between statements, and the blocks that hold them.
class Survey {
public:
  struct Point {
    StatementId At;
    /// The share of the kernel's work that lies before it.
    double Progress;
    /// Live registers, and a little for each call that has to be expanded.
    unsigned Burden;
  };
  std::vector<Point> Points;
  std::vector<const Node *> Blocks;

  Survey(const Facts &Known, const Node &Root)
      : Total(std::max(latencyOf(Known.effects().Cost), 1.0)) {
    auto Record = [&](const Node &Code, const PlaceSet &After) {
      PlaceSet Before = After;
      Before.intersectWithComplement(Code.Own->Kills);
      Before |= Code.Own->Reads;
      LiveBefore[&Code] = registersFor(Known.kernel(), Before);
    };
    slice(Known.kernel(), Root,
          {[](const Node &) { return true; }, {}, Record});
    visit(Root, 0);
  }

private:
  void visit(const Node &Next, unsigned Depth) {
    if (Next.Kind == Shape::Code || Next.Kind == Shape::Loop ||
        Next.isIndivisible())
      return forEachRun(Next, 1, [&](const Node &Code, double Times) {
        Done += Times * latencyOf(Code.Own->Cost);
      });
    bool HasPoints = Next.Kind == Shape::Block && Next.IsScope;
    if (HasPoints)
      Blocks.push_back(&Next);
    const Node *Start = nullptr;
    double DoneAtStart = 0;
    for (const Node &Child : Next.Children) {
      // A statement starts with the calls that were moved before it.
      if (!Start) {
        Start = &Child;
        DoneAtStart = Done;
      }
      if (Child.Part == Role::Original) {
        const Node *First = Start;
        while (!First->Own && !First->Children.empty())
          First = &First->Children.front();
        if (HasPoints && First->Own && !Child.Source->IsParameter)
          Points.push_back({Child.Id, DoneAtStart / Total,
                            LiveBefore.lookup(First) + 2 * Depth});
        Start = nullptr;
      }
      visit(Child, Depth + (Child.Part == Role::Expansion));
    }
  }

  double Total;
  double Done = 0;
  llvm::DenseMap<const Node *, unsigned> LiveBefore;
};

/// In each slice of the kernel's work, the point where least is live.
std::vector<StatementId> thinOut(llvm::ArrayRef<Survey::Point> Points) {
  constexpr int Slices = 32;
  constexpr double Edge = 0.02;
  std::map<int, Survey::Point> Best;
  for (bool TakesEdges : {false, true}) {
    for (const Survey::Point &Each : Points) {
      if (!TakesEdges && (Each.Progress < Edge || Each.Progress > 1 - Edge))
        continue;
      int Key = TakesEdges ? static_cast<int>(Best.size() % Slices)
                           : static_cast<int>(Each.Progress * Slices);
      if (Survey::Point &Held = Best.try_emplace(Key, Each).first->second;
          Each.Burden < Held.Burden)
        Held = Each;
    }
    if (!Best.empty())
      break;
  }
  std::vector<StatementId> Chosen;
  for (const auto &[Key, Each] : Best)
    Chosen.push_back(Each.At);
  return Chosen;
}

class Searcher {
public:
  Shortlist Result;

  explicit Searcher(const SearchSpace &In) : In(In) {}

  /// Adds one cut at a time to the best plans so far.
  void searchCuts(llvm::ArrayRef<StatementId> Points) {
    std::vector<plan::Plan> Bases = {{}};
    double Best = HUGE_VAL;
    for (unsigned Count = 1; Count <= MostCuts; ++Count) {
      std::set<plan::Plan> Plans;
      for (const plan::Plan &Base : Bases)
        for (StatementId At : Points) {
          plan::Plan Longer = Base;
          Longer.Cuts.push_back({At});
          llvm::sort(Longer.Cuts);
          if (!llvm::is_contained(Base.Cuts, plan::Cut{At}))
            Plans.insert(std::move(Longer));
        }
      auto Ranked = rank({Plans.begin(), Plans.end()}, 2);
      if (Ranked.empty() || Ranked.front().second.Clocks > 0.98 * Best)
        return;
      Best = Ranked.front().second.Clocks;
      Bases.clear();
      for (auto &[Wanted, Made] : Ranked) {
        Bases.push_back(Wanted);
        Result.Candidates.push_back(std::move(Made));
      }
    }
  }

  void searchQueues(const Node &Root) {
    for (auto &[Wanted, Made] : rank(findQueues(In.Known, Root), 1))
      Result.Candidates.push_back(std::move(Made));
  }

  void searchGroups(llvm::ArrayRef<const Node *> Blocks) {
    for (unsigned Count = 2; Count <= MostGroups; ++Count) {
      std::vector<plan::Plan> Plans;
      for (const Node *Block : Blocks)
        llvm::append_range(Plans, groupOutputs(In, *Block, Count));
      for (auto &[Wanted, Made] : rank(Plans, 1))
        Result.Candidates.push_back(std::move(Made));
    }
  }

private:
  std::vector<std::pair<plan::Plan, Candidate>>
  rank(const std::vector<plan::Plan> &Plans, size_t Count) {
    std::vector<std::pair<plan::Plan, Candidate>> Ranked;
    for (const plan::Plan &Wanted : Plans) {
      if (Spent > StatementBudget && !Ranked.empty())
        break;
      Spent += In.Known.kernel().Body.Children.size() +
               In.Known.effects().Accesses.size() / 4 +
               In.Known.kernel().StatementCount * Wanted.Cuts.size();
      auto Made = makeCandidate(In, Wanted);
      if (!Made) {
        Diagnostic Why = toDiagnostic(Made.takeError());
        if (!Result.Refusal && Why.Name != "outputs")
          Result.Refusal = std::move(Why);
        continue;
      }
      if (Made->Parts.Stages.size() < 2)
        continue;
      auto Place = llvm::find_if(Ranked, [&](const auto &Other) {
        return isBetter(*Made, Other.second);
      });
      Ranked.emplace(Place, Wanted, std::move(*Made));
      if (Ranked.size() > Count)
        Ranked.pop_back();
    }
    return Ranked;
  }

  const SearchSpace &In;
  size_t Spent = 0;
};

} // namespace

double Candidate::clocksIn(const CostModel &Model) const {
  double Sum = 0;
  double Gain = 0;
  for (auto [Part, Work, Figures] :
       llvm::zip(Parts.Stages, Profiles, Compiled)) {
    // With no data to go by, the threads spread evenly over the queues.
    Sum += Model.clocks(Work, Figures) /
           static_cast<double>(Parts.IsQueued && Part.Number != 0
                                   ? Parts.RecordedCuts.size()
                                   : 1);
    Gain = std::max(Gain, Model.clocks(Work, Model.measured()) /
                              Model.clocks(Work, Figures));
  }
  return Parts.isDispatch() && Gain > 0 ? Model.originalClocks() / Gain : Sum;
}

llvm::Expected<Candidate> makeCandidate(const SearchSpace &In,
                                        const plan::Plan &Wanted) {
  auto Parts = plan::buildSplit(In.Known, In.Aliases, Wanted);
  if (!Parts)
    return Parts.takeError();
  return candidateOf(In, std::move(*Parts));
}

Candidate candidateOf(const SearchSpace &In, plan::Split Parts) {
  Candidate Made{std::move(Parts)};
  for (const plan::Stage &Each : Made.Parts.Stages) {
    Made.Profiles.push_back(profileOf(In.Known, Each));
    // Queued threads are no longer neighbours in memory.
    constexpr double Scattering = 3;
    if (Made.Parts.IsQueued && Each.Number != 0)
      Made.Profiles.back().MemoryBytes *= Scattering;
    Made.Compiled.push_back(In.Model.guessFigures(Made.Profiles.back()));
  }
  Made.predict(In.Model);
  constexpr double NearlyAll = 0.9;
  const Profile &Whole = In.Model.whole();
  for (auto [Work, Guess] : llvm::zip(Made.Profiles, Made.Compiled))
    Made.IsVacuous |=
        latencyOf(Work.Cost) + Work.LoadedBytes >=
            NearlyAll * (latencyOf(Whole.Cost) + Whole.LoadedBytes) &&
        Guess.Registers >= NearlyAll * In.Model.guessFigures(Whole).Registers;
  Made.IsVacuous &= !Made.Parts.IsQueued;
  return Made;
}

Shortlist findCandidates(const SearchSpace &In) {
  CallSet Expandable;
  collectExpandable(In.Known, In.Known.kernel().Body, Expandable);
  Node Root = In.Known.flowOf(In.Known.kernel().Body, Expandable);
  Survey Found(In.Known, Root);
  Searcher Search(In);
  Search.searchQueues(Root);
  Search.searchGroups(Found.Blocks);
  Search.searchCuts(thinOut(Found.Points));
  if (auto Dispatch = findDispatch(In); !Dispatch)
    Search.Result.Refusal = toDiagnostic(Dispatch.takeError());
  else if (*Dispatch)
    Search.Result.Candidates.push_back(std::move(**Dispatch));
  return std::move(Search.Result);
}

} // namespace ksplit::search

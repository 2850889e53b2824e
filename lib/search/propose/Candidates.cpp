#include "search/propose/Candidates.h"
#include "analysis/flow/Slice.h"
#include <cmath>

namespace ksplit::search {
using namespace analysis;
using namespace model;

namespace {

constexpr unsigned MostCuts = 4;
constexpr unsigned MostGroups = 4;
/// How many statements the search may rebuild, over all its trials.
constexpr size_t StatementBudget = 400000;

/// An iteration must repay a trip through the frame.
bool isWorthCutting(const Facts &Known, const Node &Loop) {
  constexpr double LeastLatency = 1000;
  return Loop.Source->Resumed &&
         latencyOf(summarize(Known.kernel(), Loop.Children[2]).Cost) >=
             LeastLatency;
}

/// The calls that a cut could enter.
void collectExpandable(Facts &Known, const Statement &From, double Times,
                       CallSet &Found) {
  if (From.Indivisible ||
      (From.Kind == Shape::Loop && !isWorthCutting(Known, Known.flowOf(From))))
    return;
  if (From.Kind == Shape::Loop)
    Times *= Known.flowOf(From).likelyIterations();
  for (const Statement &Child : From.Children)
    collectExpandable(Known, Child, Times, Found);
  if (From.Kind != Shape::Code)
    return;
  // A cut before or after a light call is as good as one in it.
  constexpr double LeastShare = 0.1;
  for (CallId Id : Known.effectsOf(From).Calls)
    if (!Known.kernel().Calls[Id].Obstacle &&
        Times * latencyOf(Known.effectsOf(Id).Cost) >=
            LeastShare * latencyOf(Known.effects().Cost)) {
      Found.insert(Id);
      collectExpandable(Known, Known.kernel().Calls[Id].Body, Times, Found);
    }
}

bool cooperates(const Node &Statement) {
  bool Found = false;
  forEachNode(Statement, [&](const Node &Each) {
    Found |= Each.Own && ((Each.Own->Does & Collective) != 0 ||
                          Each.Own->usesSharedMemory());
  });
  return Found;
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
  /// The tops of loops, where a cut keeps one iteration's end from the next
  /// one's start.
  std::vector<StatementId> Tops;
  /// Where threads start or cease to work together.
  std::vector<StatementId> Borders;

  Survey(const Facts &Known, const Node &Root)
      : Known(Known), Total(std::max(latencyOf(Known.effects().Cost), 1.0)) {
    auto Record = [&](const Node &Code, const PlaceSet &After) {
      PlaceSet Before = After;
      Before.intersectWithComplement(Code.Own->Kills);
      Before |= Code.Own->Reads;
      LiveBefore[&Code] = registersFor(Known.kernel(), Before);
    };
    slice(Known.kernel(), Root,
          {[](const Node &) { return true; }, {}, Record});
    visit(Root, 0, 1);
  }

private:
  void visit(const Node &Next, unsigned Depth, double Times) {
    if (Next.Kind == Shape::Code || Next.isIndivisible() ||
        (Next.Kind == Shape::Loop && !isWorthCutting(Known, Next)))
      return forEachRun(Next, Times, [&](const Node &Code, double Runs) {
        Done += Runs * latencyOf(Code.Own->Cost);
      });
    if (Next.Kind == Shape::Loop) {
      constexpr double LeastShare = 0.3;
      size_t First = Points.size();
      visit(Next.Children[2], Depth, Times * Next.likelyIterations());
      if (First < Points.size() &&
          Done / Total - Points[First].Progress >= LeastShare)
        Tops.push_back(Points[First].At);
      return;
    }
    bool HasPoints = Next.Kind == Shape::Block && Next.IsScope;
    if (HasPoints)
      Blocks.push_back(&Next);
    const Node *Start = nullptr;
    double DoneAtStart = 0;
    bool Cooperated = false;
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
        bool Cooperates = std::any_of(Start, &Child + 1, cooperates);
        if (HasPoints && std::exchange(Cooperated, Cooperates) != Cooperates)
          Borders.push_back(Child.Id);
        Start = nullptr;
      }
      visit(Child, Depth + (Child.Part == Role::Expansion), Times);
    }
  }

  const Facts &Known;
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
      auto Ranked = rank(affordableFirst(Plans), 2);
      if (Ranked.empty() || (Ranked.front().second.Clocks > 0.98 * Best &&
                             !(In.IsThorough && Count < MostCuts)))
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
    for (auto &[Wanted, Made] : rank(findQueues(In.Known, Root), 2))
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
  size_t costOf(const plan::Plan &Wanted) const {
    return In.Known.kernel().Body.Children.size() +
           In.Known.effects().Accesses.size() / 4 +
           In.Known.kernel().StatementCount * Wanted.Cuts.size();
  }

  /// Those that the budget covers are spread over the whole kernel.
  std::vector<plan::Plan>
  affordableFirst(const std::set<plan::Plan> &Plans) const {
    size_t Cost = 0;
    for (const plan::Plan &Each : Plans)
      Cost += costOf(Each);
    size_t Left = StatementBudget - std::min(Spent, StatementBudget - 1);
    size_t Stride = std::min(Cost / Left + 1, Plans.size());
    std::vector<plan::Plan> Ordered;
    for (bool IsAffordable : {true, false})
      for (auto [Index, Each] : llvm::enumerate(Plans))
        if ((Index % Stride == Stride / 2) == IsAffordable)
          Ordered.push_back(Each);
    return Ordered;
  }

  std::vector<std::pair<plan::Plan, Candidate>>
  rank(const std::vector<plan::Plan> &Plans, size_t Count) {
    std::vector<std::pair<plan::Plan, Candidate>> Ranked;
    for (const plan::Plan &Wanted : Plans) {
      if (!Tried.insert(Wanted.Cuts).second)
        continue;
      if (Spent > StatementBudget && !Ranked.empty())
        break;
      Spent += costOf(Wanted);
      auto Made = makeBestScheduled(In, Wanted, false);
      if (!Made) {
        Diagnostic Why = toDiagnostic(Made.takeError());
        if (!Result.Refusal && Why.Kind != Problem::Outputs)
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
  std::set<std::vector<plan::Cut>> Tried;
  size_t Spent = 0;
};

} // namespace

Shortlist findCandidates(const SearchSpace &In) {
  CallSet Expandable;
  collectExpandable(In.Known, In.Known.kernel().Body, 1, Expandable);
  Node Root = In.Known.flowOf(In.Known.kernel().Body, Expandable);
  Survey Found(In.Known, Root);
  Searcher Search(In);
  Search.searchQueues(Root);
  Search.searchGroups(Found.Blocks);
  std::vector<StatementId> Points = thinOut(Found.Points);
  llvm::append_range(Points, Found.Tops);
  // A stage whose threads work alone may have a smaller block.
  constexpr size_t MostBorders = 16;
  if (In.Limits.BlockThreads)
    llvm::append_range(Points,
                       llvm::ArrayRef(Found.Borders).take_front(MostBorders));
  Search.searchCuts(Points);
  if (In.Limits.needsCopy())
    return std::move(Search.Result);
  for (bool MayLoad : {false, true})
    if (auto Dispatch = findDispatch(In, MayLoad); !Dispatch)
      Search.Result.Refusal = toDiagnostic(Dispatch.takeError());
    else if (*Dispatch)
      Search.Result.Candidates.push_back(std::move(**Dispatch));
  return std::move(Search.Result);
}

} // namespace ksplit::search

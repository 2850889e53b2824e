#include "search/propose/Survey.h"
#include "analysis/flow/Slice.h"
#include "program/cuts/Placement.h"
#include "search/cost/CostModel.h"

namespace ksplit::search {
using namespace analysis;
using namespace model;

namespace {

/// An iteration must repay a trip through the frame.
bool isWorthCutting(const Facts &Analysis, const Node &Loop) {
  constexpr double LeastLatency = 1000;
  return Loop.Source->Resumed &&
         latencyOf(summarize(Analysis.kernel(), Loop.Children[2]).Cost) >=
             LeastLatency;
}

/// The calls that a cut could enter.
void collectExpandable(Facts &Analysis, const Statement &From, double Times,
                       CallSet &Calls) {
  if (From.Indivisible || (From.Kind == Shape::Loop &&
                           !isWorthCutting(Analysis, Analysis.flowOf(From))))
    return;
  if (From.Kind == Shape::Loop)
    Times *= Analysis.flowOf(From).likelyIterations();
  for (const Statement &Child : From.Children)
    collectExpandable(Analysis, Child, Times, Calls);
  if (From.Kind != Shape::Code)
    return;
  // A cut before or after a light call is as good as one in it.
  constexpr double LeastShare = 0.1;
  for (CallId Id : Analysis.effectsOf(From).Calls)
    if (!Analysis.kernel().Calls[Id].Obstacle &&
        Times * latencyOf(Analysis.effectsOf(Id).Cost) >=
            LeastShare * latencyOf(Analysis.effects().Cost)) {
      Calls.insert(Id);
      collectExpandable(Analysis, Analysis.kernel().Calls[Id].Body, Times,
                        Calls);
    }
}

bool cooperates(const Node &Statement) {
  bool Cooperates = false;
  forEachNode(Statement, [&](const Node &Part) {
    Cooperates |= Part.Own && ((Part.Own->Does & Collective) != 0 ||
                               Part.Own->usesSharedMemory());
  });
  return Cooperates;
}

/// Finds the points between statements, and the blocks that hold them.
class Surveyor {
public:
  struct Point {
    StatementId At;
    /// The share of the kernel's work that lies before it.
    double Progress;
    /// Live registers, and a little for each call that has to be expanded.
    unsigned Burden;
    /// It is in no callee and no loop.
    bool IsOutermost;
  };
  std::vector<Point> Points;
  std::vector<const Node *> Blocks;
  /// The tops of loops, where a cut keeps one iteration's end from the next
  /// one's start.
  std::vector<StatementId> Tops;
  /// Where threads start or cease to work together.
  std::vector<StatementId> Borders;

  Surveyor(const Facts &Analysis, const Node &Root, double Latency)
      : Analysis(Analysis), Total(std::max(Latency, 1.0)) {
    auto Record = [&](const Node &Code, const PlaceSet &After) {
      PlaceSet Before = After;
      Before.intersectWithComplement(Code.Own->Kills);
      Before |= Code.Own->Reads;
      LiveBefore[&Code] = registersFor(Analysis.kernel(), Before);
    };
    slice(Analysis.kernel(), Root,
          {[](const Node &) { return true; }, {}, Record});
    visit(Root, 0, 1);
  }

private:
  void visit(const Node &Next, unsigned Depth, double Times) {
    if (Next.Kind == Shape::Code || Next.isIndivisible() ||
        (Next.Kind == Shape::Loop && !isWorthCutting(Analysis, Next)))
      return forEachRun(Next, Times, [&](const Node &Code, double Runs) {
        Done += Runs * latencyOf(Code.Own->Cost);
      });
    if (Next.Kind == Shape::Loop) {
      constexpr double LeastShare = 0.3;
      size_t First = Points.size();
      ++Loops;
      visit(Next.Children[2], Depth, Times * Next.likelyIterations());
      --Loops;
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
                            LiveBefore.lookup(First) + 2 * Depth,
                            Depth == 0 && Loops == 0});
        bool Cooperates = std::any_of(Start, &Child + 1, cooperates);
        if (HasPoints && std::exchange(Cooperated, Cooperates) != Cooperates)
          Borders.push_back(Child.Id);
        Start = nullptr;
      }
      visit(Child, Depth + (Child.Part == Role::Expansion), Times);
    }
  }

  const Facts &Analysis;
  double Total;
  double Done = 0;
  unsigned Loops = 0;
  llvm::DenseMap<const Node *, unsigned> LiveBefore;
};

/// In each slice of the kernel's work, the point where least is live.
std::vector<StatementId> thinOut(llvm::ArrayRef<Surveyor::Point> Points) {
  constexpr int Slices = 32;
  constexpr double Edge = 0.02;
  std::map<int, Surveyor::Point> Best;
  for (bool TakesEdges : {false, true}) {
    for (const Surveyor::Point &Site : Points) {
      if (!TakesEdges && (Site.Progress < Edge || Site.Progress > 1 - Edge))
        continue;
      int Key = TakesEdges ? static_cast<int>(Best.size() % Slices)
                           : static_cast<int>(Site.Progress * Slices);
      if (Surveyor::Point &Held = Best.try_emplace(Key, Site).first->second;
          Site.Burden < Held.Burden)
        Held = Site;
    }
    if (!Best.empty())
      break;
  }
  std::vector<StatementId> Thinned;
  for (const auto &[Key, Site] : Best)
    Thinned.push_back(Site.At);
  return Thinned;
}

/// Around the outermost statement with most work, if others have any to speak
/// of. Next to it, these may be too small for a slice of their own.
std::vector<StatementId> aroundLongest(std::vector<Surveyor::Point> Points) {
  constexpr double LeastShare = 0.002;
  std::erase_if(Points, std::not_fn(&Surveyor::Point::IsOutermost));
  Points.push_back({None, 1});
  size_t Longest = 0;
  auto ShareOf = [&](size_t At) {
    return Points[At + 1].Progress - Points[At].Progress;
  };
  for (size_t At = 1; At + 1 < Points.size(); ++At)
    Longest = ShareOf(At) > ShareOf(Longest) ? At : Longest;
  std::vector<StatementId> Around;
  for (const Surveyor::Point &Site :
       llvm::ArrayRef(Points).drop_front(Longest).take_front(2))
    if (LeastShare <= Site.Progress && Site.Progress <= 1 - LeastShare)
      Around.push_back(Site.At);
  return Around;
}

} // namespace

Node flowToSurvey(Facts &Analysis, const plan::StatementIds &Dead) {
  CallSet Expandable;
  collectExpandable(Analysis, Analysis.kernel().Body, 1, Expandable);
  Node Root = Analysis.flowOf(Analysis.kernel().Body, Expandable);
  program::leaveOut(Analysis.kernel(), Dead, Root);
  return Root;
}

Survey survey(const Facts &Analysis, const Node &Root, double Latency) {
  Surveyor Walk(Analysis, Root, Latency);
  Survey Result{thinOut(Walk.Points), Walk.Borders, aroundLongest(Walk.Points),
                Walk.Blocks};
  llvm::append_range(Result.Points, Walk.Tops);
  return Result;
}

} // namespace ksplit::search

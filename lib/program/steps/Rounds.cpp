#include "program/steps/Rounds.h"
#include "program/mappings/Mapping.h"
#include "program/steps/Guards.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

namespace {

/// An empty round costs a launch a stage, whatever the data.
constexpr unsigned UsualRounds = 5;
constexpr unsigned UsualInnerRounds = 2;

class Reach {
public:
  std::set<unsigned> Cuts;

  /// Returns whether a thread can get to the end of \p Next without a cut.
  bool passes(const Node &Next) {
    if (Next.Part == Role::Cut)
      Cuts.insert(Next.Tag);
    if (Next.Kind == Shape::Jump)
      Targets.insert(Next.Target);
    if (Next.Part == Role::Cut || Next.Kind == Shape::Jump)
      return false;
    bool GoesOn = true;
    if (Next.Kind == Shape::If) {
      GoesOn = passes(Next.Children[1]);
      return passes(Next.Children[2]) || GoesOn;
    }
    for (const Node &Child : Next.Children)
      if (GoesOn || Child.Kind == Shape::Label)
        GoesOn = passes(Child);
    return GoesOn || Next.Kind != Shape::Block || Next.isIndivisible() ||
           Targets.contains(Next.Id);
  }

private:
  std::set<StatementId> Targets;
};

/// Follows the threads that have passed a cut.
class Resumed {
public:
  std::set<StatementId> Continued;

  /// Returns whether there are any at the end of \p Next.
  bool follow(const Node &Next, bool AreThere) {
    if (Next.Kind == Shape::Jump && AreThere)
      (Next.continues() ? Continued : Left).insert(Next.Target);
    if (Next.Kind == Shape::Jump || Next.Part == Role::Cut)
      return Next.Part == Role::Cut;
    bool AtEnd = AreThere;
    if (Next.Kind == Shape::If) {
      AtEnd = follow(Next.Children[1], AreThere);
      AtEnd |= follow(Next.Children[2], AreThere);
    } else if (Next.Kind == Shape::Block && !Next.isIndivisible()) {
      for (const Node &Child : Next.Children)
        AtEnd =
            follow(Child, AtEnd || (AreThere && Child.Kind == Shape::Label));
    } else {
      AtEnd |= Next.Kind == Shape::Loop && holdsCut(Next);
      for (const Node &Child : Next.Children)
        AtEnd |= follow(Child, AtEnd);
    }
    return AtEnd || Left.contains(Next.Id);
  }

private:
  std::set<StatementId> Left;
};

class Scheduler {
public:
  Schedule Result;
  std::optional<Diagnostic> Refusal;

  Scheduler(Facts &Analysis, const Placement &Placed)
      : Analysis(Analysis), Placed(Placed) {}

  void visit(const Node &Next, unsigned Arm = 0) {
    if (Next.Part == Role::Cut)
      addCut(Next.Tag, Arm);
    else if (Next.Kind == Shape::Loop && sliceOf(Next) != 0 &&
             (isSliced(Next) || (traitsOf(Next) & Collective) == 0))
      addSliced(Next);
    else if (Next.Kind == Shape::Loop && needsRounds(Next))
      addLoop(Next);
    else if (Next.IsRearranged)
      for (const Node &Child : Next.Children) {
        if (Next.Kind != Shape::Block || Child.Kind == Shape::Label)
          Arm = Child.Id + 1;
        visit(Child, Arm);
      }
  }

private:
  plan::MappingKind regroupingAt(unsigned Number) const {
    return Placed.Cuts[Number - 1].Regrouping;
  }

  void addCut(unsigned Number, unsigned Arm) {
    Result.Turns.push_back({Number, Within, nullptr, Arm,
                            Placed.Cuts[Number - 1].IsAfter,
                            regroupingAt(Number)});
    if (!Placed.Cuts[Number - 1].Outputs.empty() &&
        llvm::any_of(Within,
                     [&](unsigned Id) { return !Result.Loops[Id].Trips; }))
      Refusal = {Placed.Places[Number - 1], Problem::Outputs,
                 "stores cannot wait for a later stage in a loop of unknown "
                 "length",
                 ""};
  }

  std::optional<TripCount> tripsOf(const Node &Whole) {
    std::optional<TripCount> Trips = tripCountOf(Analysis, *Whole.Source);
    std::optional<HostExpr> IsReached =
        conditionToReach(Analysis, Placed.Root, Whole);
    if (!Trips || !IsReached)
      return std::nullopt;
    Trips->IsReached = *IsReached;
    return Trips;
  }

  static unsigned sliceOf(const Node &Whole) {
    unsigned Slice = 0;
    forEachNode(Whole, [&](const Node &Part) {
      if (Part.Part == Role::Countdown)
        Slice = std::max(Slice, Part.Tag);
    });
    return Slice;
  }

  /// Lists the sliced loops from \p Next down. False if the host cannot count
  /// them all, or threads also suspend at other cuts.
  bool countSliced(const Node &Next, std::optional<unsigned> Outer) {
    if (Next.Part == Role::Cut)
      return Placed.Cuts[Next.Tag - 1].Every != 0;
    bool IsCounted = true;
    if (Next.Kind == Shape::Loop && holdsCut(Next)) {
      Loop Repeated{Next.Source, tripsOf(Next), 1, 1};
      Repeated.Slice = sliceOf(Next);
      Repeated.Outer = std::exchange(Outer, Result.Loops.size());
      IsCounted = Repeated.Trips.has_value();
      Result.Loops.push_back(Repeated);
    }
    for (const Node &Child : Next.Children)
      IsCounted &= countSliced(Child, Outer);
    return IsCounted;
  }

  void addSliced(const Node &Whole) {
    unsigned Own = Result.Loops.size();
    if (!countSliced(Whole, std::nullopt)) {
      Result.Loops.resize(Own + 1);
      Result.Loops[Own].Trips.reset();
      Result.Loops[Own].Waits = true;
    }
    Within.push_back(Own);
    // All threads must have left an inner loop before any goes on to a barrier.
    if (traitsOf(Whole) & Collective)
      visit(Whole.Children[2]);
    else
      forEachNode(Whole, [&](const Node &Part) {
        if (Part.Part == Role::Cut)
          addCut(Part.Tag, 0);
      });
    Within.pop_back();
  }

  void addLoop(const Node &Whole) {
    Loop Repeated{Whole.Source};
    Repeated.LikelyIterations = Whole.likelyIterations();
    Repeated.Trips = tripsOf(Whole);
    Repeated.DependsOnData = !Repeated.Trips;
    // Few threads may be left long before the count is reached.
    forEachNode(Whole, [&](const Node &Part) {
      if (Part.Part == Role::Cut &&
          mappingOf(regroupingAt(Part.Tag)).findsItsThreads())
        Repeated.Trips.reset();
    });
    Repeated.Rounds =
        Repeated.Trips
            ? static_cast<unsigned>(std::min(Repeated.LikelyIterations, 1e6))
        : !Within.empty() ? UsualInnerRounds
                          : UsualRounds;
    Within.push_back(Result.Loops.size());
    Result.Loops.push_back(Repeated);
    visit(Whole.Children[2]);
    Within.pop_back();
    if (!Repeated.Trips)
      for (unsigned Number : firstCutsOf(Whole))
        Result.Turns.push_back(
            {Number, Within, Whole.Source, 0, false, regroupingAt(Number)});
  }

  Facts &Analysis;
  const Placement &Placed;
  std::vector<unsigned> Within;
};

} // namespace

bool needsRounds(const Node &Loop) {
  Resumed Threads;
  return holdsCut(Loop) && (Threads.follow(Loop.Children[2], false) ||
                            Threads.Continued.contains(Loop.Id));
}

bool isSliced(const Node &Loop) {
  return llvm::any_of(Loop.Children[2].Children, [](const Node &Part) {
    return Part.Part == Role::Countdown;
  });
}

std::set<unsigned> firstCutsOf(const Node &Loop) {
  Reach Search;
  Search.passes(Loop.Children[2]);
  return Search.Cuts;
}

llvm::Expected<Schedule> scheduleStages(Facts &Analysis,
                                        const Placement &Placed) {
  Scheduler Order(Analysis, Placed);
  Order.visit(Placed.Root);
  if (Order.Refusal)
    return fail(*Order.Refusal);
  return std::move(Order.Result);
}

} // namespace ksplit::program

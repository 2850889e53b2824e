#include "program/steps/HostSteps.h"

namespace ksplit::program {
using namespace analysis;

namespace {

void require(const Precondition &Needed, Case &Choice) {
  if (!llvm::is_contained(Choice.Requires, Needed))
    Choice.Requires.push_back(Needed);
}

/// The wrapper's name for the length of \p Loop.
HostExpr countOf(const Facts &Analysis, const TripCount &Loop,
                 std::vector<HostExpr> &TripCounts) {
  HostExpr Value = mostIterationsOf(Analysis, Loop);
  auto Entry = llvm::find(TripCounts, Value);
  if (Entry == TripCounts.end())
    Entry = TripCounts.insert(Entry, Value);
  return HostExpr::leaf(HostExpr::Sort::TripCount, Entry - TripCounts.begin());
}

HostExpr testOf(const Facts &Analysis, const plan::Variant &Planned,
                const Variant &Built, std::vector<HostExpr> &TripCounts) {
  std::set<HostExpr> Counts;
  unsigned Least = Planned.Settings.Team.LeastIterations;
  for (const Stage &Part : Built.Stages)
    for (const SharedLoop &Loop : Part.Team.Loops)
      if (Loop.Trips && Least != 0)
        Counts.insert(countOf(Analysis, *Loop.Trips, TripCounts));
  std::vector<HostExpr> Tests = {Built.Holds};
  for (const HostExpr &Count : Counts)
    Tests.push_back(HostExpr::apply(">=", {Count, HostExpr::integer(Least)}));
  return Counts.empty() ? Built.Holds : HostExpr::allOf(Tests);
}

/// The plan's threshold is lifted for the grids that a variant has a limit for.
/// Those that it does not take must not reach the other variants.
void keepSmallGridsOut(const plan::Plan &Plan, Select &Cases) {
  unsigned Lifted = Plan.mostSmallThreads();
  bool AreTaken = Lifted == 0;
  for (Case &Choice : Cases) {
    if (!AreTaken && Choice.MostThreads == 0)
      Choice.LeastThreads = std::max(Choice.LeastThreads, Plan.LeastThreads);
    AreTaken |= Choice.MostThreads == Lifted && Choice.LeastThreads == 0 &&
                Choice.Test.isTrue();
  }
}

/// Puts one variant's launches into the rounds of its loops.
class Sequencer {
public:
  Sequencer(const Facts &Analysis, const Variant &Source, unsigned Index,
            std::vector<HostExpr> &TripCounts)
      : Source(Source), Index(Index), Counts(Source.Loops.size()) {
    for (auto [Repeated, Count] : llvm::zip(Source.Loops, Counts))
      if (Repeated.Trips)
        Count = countOf(Analysis, *Repeated.Trips, TripCounts);
  }

  void addTo(Case &Choice) {
    for (auto [Repeated, Count] : llvm::zip(Source.Loops, Counts))
      if (Repeated.Trips)
        require({Precondition::Sort::Bounded, {Count}}, Choice);
    llvm::append_range(Choice.Steps, stepsWithin({}));
  }

private:
  /// Takes the next stages that run in the rounds of \p Loops.
  Sequence stepsWithin(llvm::ArrayRef<unsigned> Loops) {
    Sequence Steps;
    while (Next < Source.Stages.size()) {
      llvm::ArrayRef<unsigned> Within = Source.Stages[Next].Within;
      if (Within.take_front(Loops.size()) != Loops)
        break;
      if (Within == Loops) {
        Steps.emplace_back(Launch{Index, Next++});
        continue;
      }
      unsigned Inner = Within[Loops.size()];
      Steps.emplace_back(
          Repeat{Source.Loops[Inner].Source->Where.Line, roundsOf(Inner),
                 stepsWithin(Within.take_front(Loops.size() + 1))});
    }
    return Steps;
  }

  /// Of a counted loop, with those of the sliced loops in it.
  HostExpr iterationsOf(unsigned Outer) const {
    // In floating point, as the product may not fit an integer.
    HostExpr Inner = HostExpr::leaf(HostExpr::Sort::Real, 1);
    for (auto [Position, Nested] : llvm::enumerate(Source.Loops))
      if (Nested.Outer == Outer)
        Inner = HostExpr::apply("+", {Inner, iterationsOf(Position)});
    return Inner.is("+") ? HostExpr::apply("*", {Counts[Outer], Inner})
                         : Counts[Outer];
  }

  std::optional<HostExpr> roundsOf(unsigned Position) const {
    const Loop &Repeated = Source.Loops[Position];
    if (Repeated.Waits)
      return std::nullopt;
    if (Repeated.Slice)
      return HostExpr{
          HostExpr::Sort::Call,
          {iterationsOf(Position), HostExpr::integer(Repeated.Slice)},
          "slices"};
    return Repeated.Trips ? iterationsOf(Position)
                          : HostExpr::integer(Repeated.Rounds);
  }

  const Variant &Source;
  unsigned Index;
  /// For each loop that has Trips.
  std::vector<HostExpr> Counts;
  unsigned Next = 0;
};

} // namespace

Select arrangeSteps(const Facts &Analysis, const plan::Plan &Plan,
                    llvm::ArrayRef<Variant> Variants,
                    std::vector<HostExpr> &TripCounts) {
  Select Cases;
  for (auto [Position, Planned, Built] :
       llvm::enumerate(Plan.Variants, Variants)) {
    auto Index = static_cast<unsigned>(Position);
    if (!Plan.IsSelectedOnDevice && Built.Holds.isFalse())
      continue;
    if (!Plan.IsSelectedOnDevice)
      Cases.push_back({testOf(Analysis, Planned, Built, TripCounts),
                       Planned.Assumes.LeastThreads,
                       Planned.Assumes.MostThreads,
                       {},
                       Index});
    else if (Cases.empty())
      Cases.emplace_back();
    Case &Choice = Cases.back();
    Built.Guard.forEachPart([&](const HostExpr &Part) {
      if (Part.Kind == HostExpr::Sort::Load)
        if (auto Needed = preconditionOf(Analysis.kernel(), Part))
          require(*Needed, Choice);
    });
    Sequencer(Analysis, Built, Index, TripCounts).addTo(Choice);
    for (const Precondition &Needed : preconditionsOf(Analysis, Built.Checks))
      require(Needed, Choice);
  }
  keepSmallGridsOut(Plan, Cases);
  return Cases;
}

} // namespace ksplit::program

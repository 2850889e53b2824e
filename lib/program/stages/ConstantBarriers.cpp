#include "program/stages/ConstantBarriers.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

namespace {

/// Of \p Exposed, those that are not declared within \p Inner.
std::vector<Node> concealments(const Kernel &Kernel, const PlaceSet &Exposed,
                               const Node &Inner) {
  std::set<VariableId> Own;
  forEachNode(Inner, [&](const Node &Part) {
    Own.insert(Part.Declares.begin(), Part.Declares.end());
  });
  std::vector<Node> All;
  for (PlaceId Id : Exposed) {
    const Place &Held = Kernel.Places[Id];
    const Variable &Owner = Kernel.Variables[Held.Owner];
    if (Held.IsPointer || Owner.Name.empty() || Own.contains(Held.Owner) ||
        (Owner.IsResult && Owner.Declarator.empty()))
      continue;
    auto Does = std::make_shared<Effects>();
    Does->Reads.set(Id);
    Does->Kills = Does->Writes = Does->Reads;
    All.push_back({Shape::Code, Role::ConstantBarrier, Id});
    All.back().Own = Does;
    All.back().Mentions = {Held.Owner};
  }
  return All;
}

/// Whether the compiler may write out every iteration, and fold each.
bool mayUnrollFully(Facts &Analysis, const Node &Loop) {
  constexpr double LongestUnasked = 256;
  std::optional<llvm::StringRef> Pragma = unrollPragmaOf(*Loop.Source);
  if (Pragma == "1")
    return false;
  return Loop.Iterations > 0 ? Pragma || Loop.Iterations <= LongestUnasked
                             : Analysis.endsByConstants(*Loop.Source);
}

class Concealer {
public:
  std::optional<Diagnostic> Refusal;

  Concealer(Facts &Analysis, const std::set<StatementId> &LeftOut)
      : Analysis(Analysis), LeftOut(LeftOut) {}

  void visit(Node &Outer) {
    if (Outer.IsRolled && !Analysis.exposedConstantsOf(*Outer.Source).empty() &&
        mayUnrollFully(Analysis, Outer))
      Refusal = {Outer.Source->Where, Problem::Approximate,
                 "unrolled, this loop gives a math function a constant "
                 "argument, so rolling it could change a result",
                 ""};
    if (Outer.Part == Role::Expansion && exposesArguments(Outer.Tag))
      Refusal = {Outer.Source->Where, Problem::Approximate,
                 "'" + Analysis.kernel().Calls[Outer.Tag].Callee +
                     "' is never inlined, and in a stage a math function in it "
                     "could get a constant argument",
                 "cut in the caller instead"};
    if (!Outer.IsRearranged)
      return;
    std::vector<Node> Rebuilt;
    for (Node &Child : Outer.Children) {
      visit(Child);
      std::vector<Node> Around;
      if (Outer.Kind == Shape::Block && losesPaths(Child))
        Around = concealWithin(Child);
      if (Child.Kind == Shape::Loop)
        llvm::append_range(Rebuilt, Around);
      Rebuilt.push_back(std::move(Child));
      llvm::append_range(Rebuilt, Around);
    }
    Outer.Children = std::move(Rebuilt);
  }

private:
  /// A callee that stays a call sees a variable for each argument.
  bool exposesArguments(CallId Id) {
    return Analysis.kernel().Calls[Id].IsNeverInlined &&
           (Analysis.effectsOf(Id).Does & Approximate) &&
           Analysis.mayFoldConstants();
  }

  bool leavesOut(const Statement &Whole) const {
    return LeftOut.contains(Whole.Id) ||
           llvm::any_of(Whole.Children, [&](const Statement &Child) {
             return leavesOut(Child);
           });
  }

  /// What follows a `break` or a `continue` merges with it only at the loop.
  bool leavesOutRest(const Statement &Whole) const {
    if (Whole.Kind == Shape::Switch || LeftOut.contains(Whole.Id))
      return false;
    return llvm::any_of(Whole.Children, [&](const Statement &Child) {
      return (Whole.Kind == Shape::Block && LeftOut.contains(Child.Id)) ||
             leavesOutRest(Child);
    });
  }

  bool losesPaths(const Node &Merge) const {
    if (Merge.Part == Role::Countdown)
      return false;
    if (Merge.Kind == Shape::If || Merge.Kind == Shape::Switch)
      return holdsCut(Merge) || leavesOut(*Merge.Source);
    if (Merge.Kind == Shape::Loop && leavesOutRest(*Merge.Source))
      return true;
    if (!holdsCut(Merge) && (Merge.Kind != Shape::Block || LeftOut.empty()))
      return false;
    // A callee's paths merge at its end only if it returns from the middle.
    unsigned Returns = 0;
    forEachNode(Merge, [&](const Node &Part) {
      Returns += Part.Kind == Shape::Jump && Part.Target == Merge.Id;
    });
    return Merge.Kind == Shape::Loop ||
           Returns > (Merge.Source && !Merge.Children.empty() &&
                      alwaysJumps(Merge.Children.back()));
  }

  /// Returns the concealments for the points beside \p Merge.
  std::vector<Node> concealWithin(Node &Merge) {
    const PlaceSet &Exposed = Analysis.exposedConstantsOf(*Merge.Source);
    if (Exposed.empty())
      return {};
    if (Merge.Kind == Shape::Loop && mayUnrollFully(Analysis, Merge))
      Refusal = {Merge.Source->Where, Problem::Approximate,
                 "if this loop is unrolled, a math function gets a constant "
                 "argument, and a cut in it could change that result",
                 "put '#pragma unroll 1' before the loop"};
    if (Merge.Kind == Shape::Loop || Merge.Kind == Shape::Switch) {
      Node &Body = Merge.Children[Merge.Kind == Shape::Loop ? 2 : 1];
      std::vector<Node> AtEntry =
          concealments(Analysis.kernel(), Exposed, Body);
      std::vector<Node> Rebuilt;
      bool IsEntry = Merge.Kind == Shape::Loop;
      for (Node &Part : Body.Children) {
        if (std::exchange(IsEntry, Part.Kind == Shape::Label) && !IsEntry)
          llvm::append_range(Rebuilt, AtEntry);
        Rebuilt.push_back(std::move(Part));
      }
      Body.Children = std::move(Rebuilt);
      Body.IsRearranged = true;
    }
    return concealments(Analysis.kernel(), Exposed, Merge);
  }

  Facts &Analysis;
  const std::set<StatementId> &LeftOut;
};

} // namespace

bool concealAfterLoops(const Kernel &Kernel, const Concealments &Concealed,
                       Node &Tree) {
  if (Concealed.empty())
    return false;
  bool Holds = false;
  std::vector<Node> Rebuilt;
  for (Node &Child : Tree.Children) {
    Holds |= concealAfterLoops(Kernel, Concealed, Child);
    PlaceSet Arrays;
    for (auto [Loop, Id] : Concealed)
      if (Child.Kind == Shape::Loop && Child.Id == Loop)
        Arrays.set(Id);
    std::vector<Node> After = concealments(Kernel, Arrays, Child);
    Holds |= !After.empty();
    Rebuilt.push_back(std::move(Child));
    llvm::append_range(Rebuilt, After);
  }
  Tree.Children = std::move(Rebuilt);
  Tree.IsRearranged |= Holds;
  return Holds;
}

llvm::Error concealConstants(Facts &Analysis,
                             const std::set<StatementId> &LeftOut, Node &Root) {
  Concealer Pass(Analysis, LeftOut);
  if (Analysis.effects().Does & Approximate)
    Pass.visit(Root);
  return Pass.Refusal ? fail(*Pass.Refusal) : llvm::Error::success();
}

} // namespace ksplit::program

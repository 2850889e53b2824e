#include "analysis/flow/Folding.h"
#include "analysis/flow/ConstantFlow.h"
#include "analysis/flow/Slice.h"

namespace ksplit::analysis {
using namespace model;

namespace {

/// The loop's own, and those of the branches that leave it.
std::set<const Statement *> testsThatEnd(const Node &Loop) {
  std::set<const Statement *> Tests = {Loop.Children[1].Source};
  std::vector<const Node *> Exits = exitsOf(Loop.Children[2]);
  forEachNode(Loop, [&](const Node &Part) {
    if (Part.Kind == Shape::If &&
        llvm::any_of(exitsOf(Part), [&](const Node *Jump) {
          return !Jump->continues() && llvm::is_contained(Exits, Jump);
        }))
      Tests.insert(Part.Children[0].Source);
  });
  return Tests;
}

/// The constants that come through one statement are exposed.
class MergeWatcher : public ConstantFlow {
public:
  PlaceSet AllExposed;

  MergeWatcher(Facts &Analysis, const Statement &Watched)
      : ConstantFlow(Analysis), Watched(Watched),
        Changing(
            summarize(Analysis.kernel(), Analysis.flowOf(Watched)).Writes) {}

  /// Of the watched loop, after a run.
  bool endsByConstants() {
    State Head = Heads[Watched.Id];
    auto Iterate = [&] {
      Heads.clear();
      Left.clear();
      Continued.clear();
      Counters.clear();
      Current = Head;
      runIteration(Watched);
    };
    IsInWatchedLoop = true;
    for (PlaceSet Before; Iterate(), Varying != Before;)
      Before = Varying;
    // A flag that is set to a constant does not count the iterations.
    Head.Exposed &= Counters;
    WaysOut = testsThatEnd(Analysis.flowOf(Watched));
    Iterate();
    return IsCounted;
  }

private:
  void run(const Statement &Part) override {
    if (WaysOut.contains(&Part))
      IsCounted |= counts(Part.Code);
    ConstantFlow::run(Part);
    if (&Part == &Watched || (Part.Kind == Shape::Label && Switch == &Watched))
      expose(Current);
  }

  void enterIteration(const Statement &Loop, State &Head) override {
    if (&Loop == &Watched)
      expose(Head);
  }

  Knowledge knowledgeOf(PlaceId Id) const override {
    return Varying.test(Id) ? Knowledge::Nothing
                            : ConstantFlow::knowledgeOf(Id);
  }

  void writeTo(const Target &At, PlaceId Id, Knowledge Stored) override {
    ConstantFlow::writeTo(At, Id, Stored);
    if (IsInWatchedLoop && Stored != Knowledge::Constant)
      (Stored == Knowledge::Exposed ? Counters : Varying).set(Id);
  }

  /// True if the test, or a part of its && and ||, is an exposed constant.
  bool counts(const Expression &Test) {
    if (!isMadeOfTests(Test))
      return peekAt(Test) == Knowledge::Exposed;
    return llvm::any_of(Test.Operands, [&](const Expression &Operand) {
      return counts(Operand);
    });
  }

  void expose(State &At) {
    PlaceSet Merged = At.Constant & Changing;
    At.Exposed |= Merged;
    AllExposed |= Merged;
  }

  const Statement &Watched;
  PlaceSet Changing;

  bool IsInWatchedLoop = false;
  /// What that loop gives an unknown value, and what it works out from the
  /// constants of its last iteration.
  PlaceSet Varying;
  PlaceSet Counters;
  std::set<const Statement *> WaysOut;
  bool IsCounted = false;
};

} // namespace

PlaceSet findExposedConstants(Facts &Analysis, const Statement &Merge) {
  if ((Analysis.effects().Does & Approximate) == 0)
    return {};
  MergeWatcher Search(Analysis, Merge);
  Search.runKernel();
  return Search.IsFolded ? Search.AllExposed : PlaceSet();
}

bool findsConstantEnd(Facts &Analysis, const Statement &Loop) {
  MergeWatcher Search(Analysis, Loop);
  Search.runKernel();
  return Search.endsByConstants();
}

bool findsFoldedCall(Facts &Analysis) {
  ConstantFlow Search(Analysis);
  Search.runKernel();
  return Search.FoldsAny;
}

} // namespace ksplit::analysis

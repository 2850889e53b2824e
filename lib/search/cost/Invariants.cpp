#include "search/cost/Invariants.h"
#include "analysis/flow/Slice.h"

namespace ksplit::search {
using namespace analysis;
using namespace model;

namespace {

struct Step {
  StatementId Id;
  const Effects *Does;
  /// In an inner loop that stays a loop, and so stays where it is.
  bool IsPinned;
};

void collectSteps(Facts &Analysis, const Statement &Next, bool IsPinned,
                  std::vector<Step> &Steps) {
  constexpr double LongestUnrolled = 32;
  if (Next.Kind == Shape::Loop) {
    std::optional<llvm::StringRef> Pragma = unrollPragmaOf(Next);
    double Iterations = Analysis.iterationsOf(Next);
    IsPinned |= Pragma ? !Pragma->empty()
                       : Iterations == 0 || Iterations > LongestUnrolled;
  }
  for (const Statement &Child : Next.Children)
    collectSteps(Analysis, Child, IsPinned, Steps);
  if (Next.Kind != Shape::Code)
    return;
  const Effects &Does = Analysis.effectsOf(Next);
  for (CallId Id : Does.Calls)
    if (const Call &Site = Analysis.kernel().Calls[Id]; !Site.IsNeverInlined)
      collectSteps(Analysis, Site.Body, IsPinned, Steps);
  Steps.push_back({Next.Id, &Does, IsPinned});
}

} // namespace

plan::StatementIds invariantsOf(Facts &Analysis, const Statement &Loop) {
  std::vector<Step> Steps;
  for (const Statement &Part : llvm::drop_begin(Loop.Children))
    collectSteps(Analysis, Part, false, Steps);
  Node Iteration = Analysis.flowOf(Loop);
  Iteration.Kind = Shape::Block;
  Iteration.Children.erase(Iteration.Children.begin());
  Effects Once = summarize(Analysis.kernel(), Iteration);
  // What one iteration hands to the next, and all that follows from that.
  PlaceSet Varying = Once.Reads & Once.Writes;
  auto Varies = [&](const Step &Next) {
    return Next.IsPinned || Next.Does->Reads.intersects(Varying) ||
           !Next.Does->Accesses.empty() || Next.Does->isObservable();
  };
  for (bool Grew = true; std::exchange(Grew, false);)
    for (const Step &Next : Steps)
      if (Varies(Next))
        Grew |= Varying |= Next.Does->Writes;
  plan::StatementIds Invariant;
  for (const Step &Next : Steps)
    if (!Varies(Next) && Next.Does->Calls.empty())
      Invariant.insert(Next.Id);
  return Invariant;
}

} // namespace ksplit::search

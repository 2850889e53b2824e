// Finds the loops and calls whose unrolling or inlining may be what sets the
// registers.
#include "analysis/flow/Slice.h"
#include "search/propose/Candidates.h"

namespace ksplit::search {
using namespace analysis;
using namespace model;

namespace {

class LoopFinder {
public:
  std::multimap<double, StatementId, std::greater<>> ByWork;

  explicit LoopFinder(Facts &Analysis) : Analysis(Analysis) {}

  void visit(const Node &Next, double Times) {
    if (Next.isIndivisible())
      return;
    if (Next.Own)
      for (CallId Id : Next.Own->Calls)
        if (const Call &Site = Analysis.kernel().Calls[Id];
            !Site.Obstacle && Analysis.effectsOf(Id).Cost.HasLoop)
          visit(Analysis.flowOf(Site.Body), Times);
    if (Next.Kind == Shape::Loop)
      consider(Next, Times);
    for (const Node &Child : Next.Children)
      visit(Child,
            Next.Kind == Shape::Loop ? Times * Next.likelyIterations() : Times);
  }

private:
  void consider(const Node &Loop, double Times) {
    constexpr double LeastShare = 0.15;
    std::optional<llvm::StringRef> Pragma = unrollPragmaOf(*Loop.Source);
    Effects Body = summarize(Analysis.kernel(), Loop.Children[2]);
    double Work = Times * Loop.likelyIterations() * latencyOf(Body.Cost);
    bool MayBeUnrolled = Pragma
                             ? *Pragma != "1"
                             : Loop.Iterations > 1 ||
                                   (Loop.Iterations == 0 && !Body.Cost.HasLoop);
    // An array stays in registers only while its indices are constants.
    bool IndexesArray = false;
    for (PlaceId Id : Body.Reads | Body.Writes)
      IndexesArray |= Analysis.kernel().Places[Id].IsAggregate;
    if (MayBeUnrolled && !IndexesArray &&
        Work >= LeastShare * latencyOf(Analysis.effects().Cost))
      ByWork.emplace(Work, Loop.Id);
  }

  Facts &Analysis;
};

} // namespace

std::vector<plan::Variant> findUnrolled(Facts &Analysis) {
  constexpr size_t MostTried = 3;
  LoopFinder Search(Analysis);
  Search.visit(Analysis.flowOf(Analysis.kernel().Body), 1);
  std::vector<plan::Variant> Variants;
  for (const auto &[Work, Id] : Search.ByWork)
    if (Variants.size() < MostTried)
      Variants.emplace_back().Settings.Rolled = {Id};
  return Variants;
}

std::vector<plan::Variant> findInlined(Facts &Analysis) {
  constexpr size_t MostTried = 2;
  constexpr unsigned LeastRegisters = 32;
  // By callee, as the calls of one then share its code.
  std::map<std::string, std::pair<unsigned, plan::Variant>> ByCallee;
  Node Root = Analysis.flowOf(Analysis.kernel().Body);
  forEachNode(Root, [&](const Node &Block) {
    for (const Node &Part : Block.Children) {
      if (Block.Kind != Shape::Block || !Part.Own ||
          Part.Own->Calls.size() != 1 ||
          Part.Own->InnerRegisters < LeastRegisters)
        continue;
      auto &[Registers, Planned] =
          ByCallee[Analysis.kernel().Calls[Part.Own->Calls.front()].Callee];
      Registers = std::max(Registers, Part.Own->InnerRegisters);
      Planned.Settings.Outlined.insert(Part.Id);
    }
  });
  auto Ranked = llvm::to_vector<0>(llvm::make_second_range(ByCallee));
  llvm::sort(Ranked, std::greater());
  std::vector<plan::Variant> Variants;
  llvm::append_range(
      Variants,
      llvm::make_second_range(llvm::ArrayRef(Ranked).take_front(MostTried)));
  return Variants;
}

} // namespace ksplit::search

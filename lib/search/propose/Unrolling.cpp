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

  explicit LoopFinder(Facts &Known) : Known(Known) {}

  void visit(const Node &Next, double Times) {
    if (Next.isIndivisible())
      return;
    if (Next.Own)
      for (CallId Id : Next.Own->Calls)
        if (const Call &Made = Known.kernel().Calls[Id];
            !Made.Obstacle && Known.effectsOf(Id).Cost.HasLoop)
          visit(Known.flowOf(Made.Body), Times);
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
    Effects Body = summarize(Known.kernel(), Loop.Children[2]);
    double Work = Times * Loop.likelyIterations() * latencyOf(Body.Cost);
    bool MayBeUnrolled = Pragma
                             ? *Pragma != "1"
                             : Loop.Iterations > 1 ||
                                   (Loop.Iterations == 0 && !Body.Cost.HasLoop);
    // An array stays in registers only while its indices are constants.
    bool IndexesArray = false;
    for (PlaceId Id : Body.Reads | Body.Writes)
      IndexesArray |= Known.kernel().Places[Id].IsAggregate;
    if (MayBeUnrolled && !IndexesArray &&
        Work >= LeastShare * latencyOf(Known.effects().Cost))
      ByWork.emplace(Work, Loop.Id);
  }

  Facts &Known;
};

} // namespace

std::vector<plan::Variant> findUnrolled(Facts &Known) {
  constexpr size_t MostTried = 3;
  LoopFinder Search(Known);
  Search.visit(Known.flowOf(Known.kernel().Body), 1);
  std::vector<plan::Variant> Variants;
  for (const auto &[Work, Id] : Search.ByWork)
    if (Variants.size() < MostTried)
      Variants.emplace_back().Settings.Rolled = {Id};
  return Variants;
}

std::vector<plan::Variant> findInlined(Facts &Known) {
  constexpr size_t MostTried = 2;
  constexpr unsigned LeastRegisters = 32;
  // By callee, as the calls of one then share its code.
  std::map<std::string, std::pair<unsigned, plan::Variant>> ByCallee;
  Node Root = Known.flowOf(Known.kernel().Body);
  forEachNode(Root, [&](const Node &Block) {
    for (const Node &Each : Block.Children) {
      if (Block.Kind != Shape::Block || !Each.Own ||
          Each.Own->Calls.size() != 1 ||
          Each.Own->InnerRegisters < LeastRegisters)
        continue;
      auto &[Registers, Planned] =
          ByCallee[Known.kernel().Calls[Each.Own->Calls.front()].Callee];
      Registers = std::max(Registers, Each.Own->InnerRegisters);
      Planned.Settings.Outlined.insert(Each.Id);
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

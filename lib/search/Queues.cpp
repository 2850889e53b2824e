// Finds the branches on per-thread data whose arms are worth a queue each.
#include "analysis/Slice.h"
#include "search/Candidates.h"

namespace ksplit::search {
using namespace analysis;
using model::Shape;

namespace {

using Statements = llvm::ArrayRef<Node>;

/// An `else if` adds its arms to those of the first `if`.
void collectArms(const Node &Branch, std::vector<Statements> &Arms) {
  if (Branch.Kind == Shape::If) {
    Arms.emplace_back(Branch.Children[1].Children);
    Statements Otherwise = Branch.Children[2].Children;
    if (Otherwise.size() == 1 && Otherwise.front().Kind == Shape::If)
      return collectArms(Otherwise.front(), Arms);
    Arms.push_back(Otherwise);
    return;
  }
  auto IsLabel = [](const Node &Each) { return Each.Kind == Shape::Label; };
  for (Statements Rest =
           Statements(Branch.Children[1].Children).drop_until(IsLabel);
       !Rest.empty();) {
    Rest = Rest.drop_while(IsLabel);
    Arms.push_back(Rest.take_until(IsLabel));
    Rest = Rest.drop_until(IsLabel);
  }
}

bool dependsOnData(const Facts &Known, const Effects &Selector) {
  bool IsLoaded = !Selector.Accesses.empty();
  for (model::PlaceId Id : Selector.Reads)
    IsLoaded |= (Known.pointers().contentOf(Id).Origins & FromMemory) != 0;
  return IsLoaded;
}

void search(const Facts &Known, const Node &Next,
            std::vector<plan::Plan> &Plans) {
  // Less work than this does not repay the trip through a queue.
  constexpr double LeastInstructions = 150;
  if (Next.Kind == Shape::Loop || Next.isIndivisible())
    return;
  if ((Next.Kind == Shape::If || Next.Kind == Shape::Switch) &&
      dependsOnData(Known, *Next.Children[0].Own)) {
    std::vector<Statements> Arms;
    collectArms(Next, Arms);
    plan::Plan Made;
    Made.IsQueued = true;
    for (Statements Arm : Arms) {
      double Instructions = 0;
      for (const Node &Each : Arm)
        Instructions += summarize(Known.kernel(), Each).Cost.Instructions;
      if (Instructions >= LeastInstructions)
        Made.Cuts.push_back({Arm.drop_until([](const Node &Each) {
                                  return Each.Part == Role::Original;
                                })
                                 .front()
                                 .Id});
    }
    // With one heavy arm, all threads may well take it, and a queue only costs.
    if (Made.Cuts.size() > 1)
      return Plans.push_back(std::move(Made));
  }
  for (const Node &Child : Next.Children)
    search(Known, Child, Plans);
}

} // namespace

std::vector<plan::Plan> findQueues(const Facts &Known, const Node &Root) {
  std::vector<plan::Plan> Plans;
  search(Known, Root, Plans);
  return Plans;
}

} // namespace ksplit::search

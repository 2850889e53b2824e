#include "analysis/flow/Flow.h"

namespace ksplit::analysis {
using model::Shape;

bool holdsCut(const Node &Root) {
  return Root.Part == Role::Cut ||
         (Root.IsRearranged && llvm::any_of(Root.Children, holdsCut));
}

model::StatementId firstStatementOf(llvm::ArrayRef<Node> Some) {
  const Node *First = llvm::find_if(
      Some, [](const Node &Each) { return Each.Part == Role::Original; });
  return First == Some.end() ? model::None : First->Id;
}

model::Traits traitsOf(const Node &Root) {
  model::Traits All = 0;
  forEachNode(Root,
              [&](const Node &Each) { All |= Each.Own ? Each.Own->Does : 0; });
  return All;
}

std::vector<const Node *> exitsOf(const Node &Root) {
  std::set<model::StatementId> Inner;
  std::vector<const Node *> Exits;
  forEachNode(Root, [&](const Node &Each) {
    Inner.insert(Each.Id);
    if (Each.Kind == Shape::Jump && !Inner.contains(Each.Target))
      Exits.push_back(&Each);
  });
  return Exits;
}

bool alwaysJumps(const Node &Last) {
  if (Last.Kind == Shape::Jump)
    return true;
  if (Last.Kind == Shape::If)
    return alwaysJumps(Last.Children[1]) && alwaysJumps(Last.Children[2]);
  if (Last.Kind != Shape::Block || Last.Children.empty() ||
      (Last.Source && Last.Source->IsUnstructured))
    return false;
  bool IsLeft = false;
  forEachNode(Last, [&](const Node &Each) {
    IsLeft |= Each.Kind == Shape::Jump && Each.Target == Last.Id;
  });
  return !IsLeft && alwaysJumps(Last.Children.back());
}

void forEachRun(const Node &Root, double Times,
                llvm::function_ref<void(const Node &, double)> Visit) {
  if (Root.Kind == Shape::Code)
    Visit(Root, Times);

  // A warp runs every arm that one of its threads takes, so all count.
  for (auto [Index, Child] : llvm::enumerate(Root.Children))
    forEachRun(Child,
               Root.Kind == Shape::Loop && Index > 0
                   ? Times * Root.likelyIterations()
                   : Times,
               Visit);
}

} // namespace ksplit::analysis

#include "analysis/flow/Flow.h"

namespace ksplit::analysis {
using model::Shape;

bool holdsCut(const Node &Root) {
  return Root.Part == Role::Cut ||
         (Root.IsRearranged && llvm::any_of(Root.Children, holdsCut));
}

model::StatementId firstStatementOf(llvm::ArrayRef<Node> Nodes) {
  const Node *First = llvm::find_if(
      Nodes, [](const Node &Part) { return Part.Part == Role::Original; });
  return First == Nodes.end() ? model::None : First->Id;
}

model::Traits traitsOf(const Node &Root) {
  model::Traits Combined = 0;
  forEachNode(Root, [&](const Node &Part) {
    Combined |= Part.Own ? Part.Own->Does : 0;
  });
  return Combined;
}

std::vector<const Node *> exitsOf(const Node &Root) {
  std::set<model::StatementId> Inner;
  std::vector<const Node *> Exits;
  forEachNode(Root, [&](const Node &Part) {
    Inner.insert(Part.Id);
    if (Part.Kind == Shape::Jump && !Inner.contains(Part.Target))
      Exits.push_back(&Part);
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
  forEachNode(Last, [&](const Node &Part) {
    IsLeft |= Part.Kind == Shape::Jump && Part.Target == Last.Id;
  });
  return !IsLeft && alwaysJumps(Last.Children.back());
}

void forEachRun(const Node &Root, double Times,
                llvm::function_ref<void(const Node &, double)> Visit) {
  if (Root.IsRuledOut)
    Times = 0;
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

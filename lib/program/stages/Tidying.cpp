#include "program/stages/Tidying.h"
#include "program/frame/History.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

/// The slicer keeps a declaration if any copy of its scope names the variable.
static void dropUnusedDeclarations(Node &Scope) {
  llvm::DenseSet<VariableId> Mentioned;
  for (Node &Child : llvm::reverse(Scope.Children)) {
    if (Child.Part == Role::Declaration)
      std::erase_if(Child.Declares,
                    [&](VariableId Id) { return !Mentioned.contains(Id); });
    if (Child.Part != Role::Declaration || !Child.Declares.empty())
      forEachNode(Child, [&](const Node &Part) {
        Mentioned.insert_range(Part.Mentions);
      });
  }
  std::erase_if(Scope.Children, [](const Node &Child) {
    return Child.Part == Role::Declaration && Child.Declares.empty();
  });
}

static void spliceBareBlocks(const Kernel &Kernel, Node &Block) {
  std::vector<Node> Flat;
  for (Node &Child : Block.Children) {
    const Statement *Commented =
        Child.Commented ? Child.Commented : Child.Source;
    if (Child.Kind == Shape::Block && Child.IsScope && Child.IsRearranged &&
        !Child.isIndivisible() && Child.Mentions.empty() &&
        (!Commented || llvm::StringRef(Commented->Lead).trim().empty()) &&
        needsNoBraces(Kernel, Child))
      std::ranges::move(Child.Children, std::back_inserter(Flat));
    else
      Flat.push_back(std::move(Child));
  }
  Block.Children = std::move(Flat);
}

/// Without a default, a label with no statement is the same as none.
static void dropEmptyCases(Node &Switch) {
  std::vector<Node> &Body = Switch.Children[1].Children;
  auto IsLabel = [](const Node &Next) { return Next.Kind == Shape::Label; };
  auto Tail = llvm::find_if_not(llvm::reverse(Body), IsLabel).base();
  if (Tail == Body.begin() ||
      std::any_of(Body.begin(), Tail, [&](const Node &Next) {
        return (IsLabel(Next) && Next.Source->IsDefault) ||
               Next.isIndivisible();
      }))
    return;
  Body.erase(Tail, Body.end());
  // So is one that only leaves, unless an earlier arm falls into it.
  for (auto Next = Body.begin(); Next != Body.end();) {
    auto First = std::find_if_not(Next, Body.end(), IsLabel);
    bool IsEmpty = First != Next && First != Body.end() &&
                   First->Kind == Shape::Jump && First->Target == Switch.Id &&
                   (Next == Body.begin() || Next[-1].Kind == Shape::Jump);
    Next = IsEmpty ? Body.erase(Next, First + 1) : Next + 1;
  }
}

bool needsNoBraces(const Kernel &Kernel, const Node &Block) {
  bool IsNeeded = (Block.Part == Role::Expansion &&
                   !Kernel.Calls[Block.Tag].IsConditional) ||
                  llvm::any_of(Block.Children, [](const Node &Child) {
                    return !declaredBy(Child).empty() ||
                           (Child.Source && Child.Source->IsAlwaysKept) ||
                           Child.isIndivisible();
                  });
  forEachNode(Block, [&](const Node &Part) {
    IsNeeded |= Part.Kind == Shape::Jump && Part.Target == Block.Id;
  });
  return !IsNeeded;
}

void tidy(const Kernel &Kernel, Node &Body) {
  if (!Body.IsRearranged || Body.isIndivisible())
    return;
  for (Node &Child : Body.Children)
    tidy(Kernel, Child);
  if (Body.Kind == Shape::Switch && Body.Children[1].IsRearranged)
    dropEmptyCases(Body);
  if (Body.Kind != Shape::Block)
    return;
  if (Body.IsScope)
    dropUnusedDeclarations(Body);
  spliceBareBlocks(Kernel, Body);
}

} // namespace ksplit::program

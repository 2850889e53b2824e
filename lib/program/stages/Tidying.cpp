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

static void tidyPart(const Kernel &Kernel, Node &Body) {
  if (!Body.IsRearranged || Body.isIndivisible())
    return;
  for (Node &Child : Body.Children)
    tidyPart(Kernel, Child);
  if (Body.Kind == Shape::Switch && Body.Children[1].IsRearranged)
    dropEmptyCases(Body);
  if (Body.Kind != Shape::Block)
    return;
  if (Body.IsScope)
    dropUnusedDeclarations(Body);
  spliceBareBlocks(Kernel, Body);
}

/// Whether the name of \p Id can mean nothing else in \p Root, or to those of
/// its statements that come \p Later.
static bool mayOutliveScope(const Kernel &Kernel, VariableId Id,
                            const Node &Root, llvm::ArrayRef<Node> Later) {
  llvm::StringRef Name = Kernel.Variables[Id].Name;
  auto IsNamesake = [&](VariableId Other) {
    return Other != Id && Kernel.Variables[Other].Name == Name;
  };
  bool IsTaken = llvm::any_of(Kernel.Parameters, [&](const Parameter &Other) {
    return IsNamesake(Other.Id);
  });
  forEachNode(Root, [&](const Node &Part) {
    IsTaken |= llvm::any_of(Part.Declares, IsNamesake);
  });
  return !IsTaken && llvm::none_of(Kernel.Macros, [&](const MacroUse &Macro) {
    return llvm::StringRef(Macro.Definition).contains(Name);
  }) && llvm::all_of(Later, [&](const Node &Next) {
    return Next.Kind == Shape::Code && Next.Part == Role::Original &&
           Next.Source && Next.Expanded.empty() &&
           !llvm::StringRef(Next.Source->Text).contains(Name);
  });
}

/// The scope of a loop that the stage resumes, if only plain statements follow.
static void spliceLastLoop(const Kernel &Kernel, Node &Root) {
  std::vector<Node> &All = Root.Children;
  auto Last = llvm::find_if(llvm::reverse(All), [](const Node &Child) {
    return Child.Kind != Shape::Code;
  });
  if (Last == All.rend() || Last->Kind != Shape::Block ||
      Last->Part != Role::Original || !Last->IsRearranged ||
      Last->Children.empty() ||
      Last->Children.back().Part != Role::Continuation)
    return;
  auto Scope = std::prev(Last.base());
  llvm::ArrayRef<Node> Later(std::to_address(Last.base()),
                             All.end() - Last.base());
  Node Rest = *Scope;
  for (Node &Child : Rest.Children)
    if (llvm::all_of(Child.Declares, [&](VariableId Id) {
          return mayOutliveScope(Kernel, Id, Root, Later);
        }))
      Child.Declares.clear();
  const Statement *Commented = Rest.Commented ? Rest.Commented : Rest.Source;
  if (!needsNoBraces(Kernel, Rest) || !Rest.Mentions.empty() ||
      (Commented && !llvm::StringRef(Commented->Lead).trim().empty()))
    return;
  std::vector<Node> Inner = std::move(Scope->Children);
  All.insert(All.erase(Scope), std::move_iterator(Inner.begin()),
             std::move_iterator(Inner.end()));
}

void tidy(const Kernel &Kernel, Node &Body) {
  tidyPart(Kernel, Body);
  if (Body.IsRearranged && !Body.isIndivisible())
    spliceLastLoop(Kernel, Body);
}

} // namespace ksplit::program

#include "analysis/loops/Nesting.h"

namespace ksplit::analysis {
using namespace model;

Nesting::Nesting(const model::Kernel &Kernel, const Node &Root)
    : Kernel(Kernel) {
  add(Root, nullptr);
}

void Nesting::add(const Node &Part, const Node *Parent) {
  Position Own{Parent, Positions.size()};
  Positions[&Part] = Own;
  for (VariableId Id : Part.Declares)
    Declarers[Id] = &Part;
  for (const Node &Child : Part.Children)
    add(Child, &Part);
  Positions[&Part].End = Positions.size();
}

bool Nesting::holds(const Node &Outer, const Node &Inner) const {
  unsigned Number = Positions.at(&Inner).Number;
  const Position &Around = Positions.at(&Outer);
  return Around.Number <= Number && Number < Around.End;
}

/// The last variable of that name that \p Part leaves in scope, or None.
static VariableId namesakeIn(const Kernel &Kernel, const Node &Part,
                             llvm::StringRef Name) {
  VariableId Found = None;
  for (VariableId Id : Part.Declares)
    if (Kernel.Variables[Id].Name == Name)
      Found = Id;
  if (Part.Kind == Shape::Block && !Part.IsScope)
    for (const Node &Child : Part.Children)
      if (VariableId Inner = namesakeIn(Kernel, Child, Name); Inner != None)
        Found = Inner;
  return Found;
}

bool Nesting::isVisible(VariableId Id, const Node &At) const {
  const Variable &Named = Kernel.Variables[Id];
  if (Named.Name.empty())
    return false;
  for (const Node *Inner = &At; const Node *Outer = parentOf(*Inner);
       Inner = Outer)
    for (const Node &Earlier :
         llvm::reverse(llvm::ArrayRef(Outer->Children.data(), Inner)))
      if (VariableId Meant = namesakeIn(Kernel, Earlier, Named.Name);
          Meant != None)
        return Meant == Id;
  return Named.Kind == Storage::Parameter;
}

bool Nesting::isStatement(const Node &Part) const {
  const Node *Outer = parentOf(Part);
  return Outer && Outer->Kind == Shape::Block && !isSolid(*Outer);
}

bool isSolid(const Node &Part) {
  return Part.isIndivisible() || (Part.Source && Part.Source->IsUnstructured) ||
         (Part.Kind == Shape::Block && !Part.IsScope);
}

} // namespace ksplit::analysis

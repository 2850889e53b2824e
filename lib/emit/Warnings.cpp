#include "emit/Warnings.h"
#include "emit/mappings/MappingPrinter.h"
#include "program/frame/History.h"
#include "llvm/ADT/Sequence.h"

namespace ksplit::emit {
using namespace analysis;
using namespace model;

namespace {

bool isConstant(const Node &Test) {
  return !Test.Own || (Test.Own->Reads.empty() && Test.Own->Accesses.empty());
}

/// Whether nvcc is sure to think that a thread can get past \p Part.
bool fallsThrough(const Node &Part) {
  llvm::ArrayRef<Node> Children = Part.Children;
  switch (Part.Kind) {
  case Shape::Code:
  case Shape::Label:
    return true;
  case Shape::Jump:
    return false;
  case Shape::Block:
    return Children.empty() || fallsThrough(Children.back());
  case Shape::If:
    return isConstant(Children[0])
               ? fallsThrough(Children[1]) && fallsThrough(Children[2])
               : fallsThrough(Children[1]) || fallsThrough(Children[2]);
  case Shape::Switch:
    return fallsThrough(Children[1]) ||
           llvm::any_of(Children[1].Children, [&](const Node &Next) {
             return Next.Kind == Shape::Jump && Next.Target == Part.Id;
           });
  case Shape::Loop:
    return !isConstant(Children[1]) && !Part.testsLast();
  }
  llvm_unreachable("each shape returns");
}

/// Some code may be unreachable, or a jump may pass a declaration.
bool hasOddFlow(const Node &Part, const Node &Root) {
  if (Part.isIndivisible() || Part.Part == Role::Countdown)
    return true;
  if (Part.Kind == Shape::Switch)
    return llvm::any_of(Part.Children[1].Children, [](const Node &Next) {
      return !program::declaredBy(Next).empty();
    });
  if (Part.Kind == Shape::Loop)
    return isConstant(Part.Children[1]) || !fallsThrough(Part.Children[2]);
  if (Part.Kind != Shape::Block)
    return false;
  bool IsLeft = false;
  if (&Part != &Root)
    forEachNode(Part, [&](const Node &Inner) {
      IsLeft |= Inner.Kind == Shape::Jump && Inner.Target == Part.Id;
    });
  return IsLeft ||
         std::ranges::adjacent_find(
             Part.Children, [](const Node &First, const Node &Next) {
               return Next.Kind != Shape::Label && !fallsThrough(First);
             }) != Part.Children.end();
}

/// Follows the variables through a stage's statements, in the order of the
/// text.
class Uses {
public:
  explicit Uses(const StageSite &Site) : Site(Site), Kernel(Site.kernel()) {}

  void add(const Node &Code) {
    for (VariableId Id : Code.Mentions)
      if (!llvm::is_contained(Code.Declares, Id))
        mention(Code, Id);
    for (VariableId Id : Code.Declares) {
      const Variable &Named = Kernel.Variables[Id];
      // A second copy of its scope must not hide that the first has no use.
      IsInDoubt |= !Unread.insert(Id).second;
      if (Named.Kind == Storage::Local && (Code.Part == Role::Declaration ||
                                           Named.Starts == Initial::Undefined))
        Unset.insert(Id);
    }
  }

  bool areAllPlain() const { return !IsInDoubt && Unread.empty(); }

private:
  void mention(const Node &Code, VariableId Id) {
    const Variable &Named = Kernel.Variables[Id];
    auto Meets = [&](const PlaceSet &Places) {
      return llvm::any_of(llvm::seq(Named.FirstPlace, Named.EndPlace),
                          [&](PlaceId Own) { return Places.test(Own); });
    };
    bool Reads = Code.Own && Meets(Code.Own->Reads);
    bool Writes = Code.Own && Meets(Code.Own->Writes);
    if (Unset.erase(Id))
      IsInDoubt |= Reads || !Writes || !assignsPlainly(Code, Named);
    if ((Reads && !Writes) ||
        Site.Variant.Hoisted.contains(objectOf(Kernel, Id)))
      Unread.erase(Id);
    // A parameter may be left with its stores alone.
    else if (Named.Kind == Storage::Parameter && Writes)
      IsInDoubt = true;
  }

  /// The runtime takes other variables by a const reference, to set them.
  bool assignsPlainly(const Node &Code, const Variable &Named) const {
    if (Code.Part != Role::Carry)
      return Code.Part == Role::Original && Code.Own->Calls.empty() &&
             !Named.IsResult;
    const program::Field &Held = Site.Variant.Fields[Code.Tag];
    const Place &At = Kernel.Places[Held.Place];
    return At.IsArithmetic && At.Path && !At.IsConst;
  }

  const StageSite &Site;
  const model::Kernel &Kernel;
  std::set<VariableId> Unread;
  std::set<VariableId> Unset;
  bool IsInDoubt = false;
};

} // namespace

bool mayDrawWarnings(const StageSite &Site) {
  const Node &Root = Site.Stage.Body;
  bool IsInDoubt = !printerOf(Site.Stage.Mapping).drawsNoWarning(Site) ||
                   !Site.Variant.Moved.empty() ||
                   llvm::any_of(Site.Variant.Fields, [](const auto &Held) {
                     return !Held.Hidden.empty() || !Held.Bases.empty();
                   });
  Uses Variables(Site);
  forEachNode(Root, [&](const Node &Part) {
    IsInDoubt |= hasOddFlow(Part, Root);
    if (Part.Kind == Shape::Code)
      Variables.add(Part);
  });
  return IsInDoubt || !Variables.areAllPlain();
}

} // namespace ksplit::emit

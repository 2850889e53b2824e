#include "emit/StageValues.h"
#include "analysis/loops/Nesting.h"
#include "emit/Copies.h"
#include "emit/Declarations.h"

namespace ksplit::emit {
using namespace analysis;
using namespace model;

static std::string valueType(const Place &Held) {
  if (!Held.Type.empty())
    return Held.Type;
  return Held.IsPointer ? "void *"
                        : inRuntime("Bytes<") + std::to_string(Held.Size) +
                              ", " + std::to_string(Held.Alignment) + ">";
}

std::string fieldType(const model::Kernel &Kernel, const program::Field &Held) {
  const Place &At = Kernel.Places[Held.Place];
  return At.IsPointer ? inRuntime("PointerField")
                      : inRuntime("Field<") + valueType(At) + ">";
}

void StageValues::addAlias(VariableId Id) {
  if (!Aliases.contains(Id))
    Aliases[Id] =
        freshName(Kernel, Kernel.Variables[Id].Name + "_outer", Taken);
}

void StageValues::begin(const Node &Root) {
  std::vector<const Node *> Barriers;
  forEachNode(Root, [&](const Node &Part) {
    if (Part.Part == Role::Carry)
      for (VariableId Id : Variant.Fields[Part.Tag].Hidden)
        addAlias(Id);
    if (Part.Part == Role::ConstantBarrier)
      Barriers.push_back(&Part);
  });
  if (!Barriers.empty()) {
    Nesting Tree(Kernel, Root);
    for (const Node *Barrier : Barriers)
      if (VariableId Owner = Kernel.Places[Barrier->Tag].Owner;
          !Tree.isVisible(Owner, *Barrier))
        HiddenWhereConcealed.insert(Owner);
  }
  for (VariableId Id : HiddenWhereConcealed)
    addAlias(Id);
  for (const Parameter &Declared : Kernel.Parameters)
    printAlias(Declared.Id);
}

void StageValues::printRecord(unsigned Cut) {
  Out.line(Frame + "." + Names.Record + ".save(" + Lane + ", uint8_t(" +
           std::to_string(Cut) + "));");
}

void StageValues::printConcealment(PlaceId Id) {
  program::Field Held{"", Id};
  if (VariableId Owner = Kernel.Places[Id].Owner;
      HiddenWhereConcealed.contains(Owner))
    Held.Hidden = {Owner};
  Out.line(inRuntime("conceal(") + placeOf(Held) + ");");
}

void StageValues::printAlias(VariableId Id) {
  if (auto Alias = Aliases.find(Id); Alias != Aliases.end())
    Out.line("auto &" + Alias->second + " = " + Kernel.Variables[Id].Name +
             ";");
}

std::string StageValues::nameOf(VariableId Id, const program::Field &In) const {
  return In.Hidden.contains(Id) ? Aliases.at(Id) : Kernel.Variables[Id].Name;
}

std::string StageValues::placeOf(const program::Field &Held) const {
  const Place &At = Kernel.Places[Held.Place];
  std::string Name = nameOf(At.Owner, Held);
  if (At.Path)
    return Name + *At.Path;
  return inRuntime("memberAt<") + valueType(At) + ", " +
         std::to_string(At.Offset) + ">(" + Name + ")";
}

std::string StageValues::basesOf(const program::Field &Held) const {
  std::string Text;
  for (VariableId Id : Held.Bases)
    Text += ", " + nameOf(Id, Held);
  return Text;
}

std::string StageValues::member(unsigned Tag) const {
  return Frame + "." + Names.Fields[Tag];
}

std::string StageValues::restoredValue(unsigned Tag) const {
  const program::Field &Held = Variant.Fields[Tag];
  const Place &At = Kernel.Places[Held.Place];
  const Variable &Owner = Kernel.Variables[At.Owner];
  if (!Held.Constant.empty())
    return Held.Constant;
  if (At.IsArithmetic)
    return member(Tag) + ".load(" + Lane + ")";
  if (!At.IsPointer)
    return "";
  std::string Type = At.Type;
  if (Type.empty())
    Type = Owner.IsReference ? inRuntime("Identity<") + Owner.Type + "> *"
                             : "std::decay_t<decltype(" + placeOf(Held) + ")>";
  return member(Tag) + (Held.PointsOnlyToBase ? ".loadOffset<" : ".load<") +
         Type + ">(" + Lane + basesOf(Held) + ")";
}

void StageValues::printCarry(const Node &Carry) {
  const program::Field &Held = Variant.Fields[Carry.Tag];
  const Place &At = Kernel.Places[Held.Place];
  const Variable &Owner = Kernel.Variables[At.Owner];
  if (Held.IsMoved)
    return;
  std::string Where = placeOf(Held);
  if (!Carry.IsReplayed) {
    if (Owner.IsReference)
      Where = inRuntime("addressOf<") + Owner.Type + ">(" + Where + ")";
    return Out.line(member(Carry.Tag) +
                    (Held.PointsOnlyToBase ? ".saveOffset(" : ".save(") + Lane +
                    ", " + Where + basesOf(Held) + ");");
  }
  std::string Value = restoredValue(Carry.Tag);
  if (Postponed.erase(At.Owner)) {
    Out.line(Owner.Declarator + (Owner.IsReference ? " = *" : " = ") + Value +
             ";");
    printAlias(At.Owner);
  } else if (Value.empty()) {
    Out.line(member(Carry.Tag) + ".restore(" + Lane + ", " + Where + ");");
  } else if (Owner.IsConst || At.IsConst) {
    Out.line(inRuntime("assign(") + Where + ", " + Value + ");");
  } else {
    Out.line(Where + " = " + Value + ";");
  }
}

bool StageValues::isRestoredAtOnce(VariableId Id,
                                   llvm::ArrayRef<Node> Following) const {
  for (const Node &Next : Following.take_while([](const Node &Part) {
         return Part.Part == Role::Carry || Part.Part == Role::Declaration;
       })) {
    if (Next.Part != Role::Carry)
      continue;
    const program::Field &Held = Variant.Fields[Next.Tag];
    const Place &At = Kernel.Places[Held.Place];
    if (llvm::is_contained(Held.Bases, Id))
      return false;
    if (At.Owner == Id)
      return Next.IsReplayed && At.Path == "" &&
             !restoredValue(Next.Tag).empty() &&
             !Kernel.Variables[Id].ExtraAlignment;
  }
  return false;
}

void StageValues::printDeclaration(VariableId Id,
                                   llvm::ArrayRef<Node> Following) {
  const Variable &Named = Kernel.Variables[Id];
  if (Variant.Edited.Declarations.contains(Id))
    return printTable(Kernel, Variant.Edited, Id, Out);
  if (Variant.Moved.contains(Id)) {
    Out.line(movedDeclaration(Kernel, Variant, Id, false));
    return printAlias(Id);
  }
  if (isRestoredAtOnce(Id, Following)) {
    Postponed.insert(Id);
    return;
  }
  std::string Aligned =
      Named.ExtraAlignment
          ? "alignas(" + std::to_string(Named.ExtraAlignment) + ") "
          : "";
  if (Named.IsConst || Named.IsReference || Named.HasConstructor) {
    std::string Room = freshName(Kernel, Named.Name + "_storage", Taken);
    Out.line(Aligned + inRuntime("Storage<std::remove_cv_t<") + Named.Type +
             ">> " + Room + ";");
    Out.line(Named.IsReference ? Named.Declarator + " = " + Room + ".value;"
                               : (Named.IsConst ? "const auto &" : "auto &") +
                                     Named.Name + " = " + Room + ".value;");
  } else {
    Out.line(Aligned + Named.Declarator + ";");
  }
  printAlias(Id);
}

} // namespace ksplit::emit

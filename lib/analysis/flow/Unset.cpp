#include "analysis/flow/Unset.h"
#include "analysis/flow/Slice.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::analysis {
using namespace model;

/// Unlike Effects::Writes, without what is merely declared.
static PlaceSet assignedBy(Facts &Known, const Expression &Code) {
  if (Code.Op == Operation::Call)
    return Known.effectsOf(Code.Id).Writes;
  PlaceSet Assigned;
  for (const Expression &Operand : Code.Operands)
    Assigned |= assignedBy(Known, Operand);
  if (Code.Op == Operation::Store)
    for (const Target &At : Known.pointers().addressOf(Code).Targets)
      for (PlaceId Id : Known.pointers().placesAt(At, Code.Size))
        Assigned.set(Id);
  return Assigned;
}

static PlaceSet unsetIn(Facts &Known, const Statement &Body) {
  const Kernel &In = Known.kernel();
  PlaceSet Unset;
  auto Always = [](const Node &) { return true; };
  auto Observe = [&](const Node &Code, const PlaceSet &Live) {
    if (Code.Declares.empty() || !Code.Source)
      return;
    PlaceSet Assigned = assignedBy(Known, Code.Source->Code);
    for (VariableId Id : Code.Declares)
      if (const Variable &Declared = In.Variables[Id];
          Declared.Kind == Storage::Local && !Declared.Name.empty())
        for (PlaceId Part = Declared.FirstPlace; Part < Declared.EndPlace;
             ++Part)
          // An array that a loop fills would always be among them.
          if (Live.test(Part) && !Assigned.test(Part) &&
              !In.Places[Part].IsAggregate && !In.Places[Part].IsPadding)
            Unset.set(Part);
  };
  slice(In, Known.flowOf(Body), {Always, {}, Observe});
  return Unset;
}

std::optional<Diagnostic> findUnsetReads(Facts &Known) {
  constexpr size_t MostNamed = 8;
  const Kernel &In = Known.kernel();
  PlaceSet Unset = unsetIn(Known, In.Body);
  for (const Call &Each : In.Calls)
    Unset |= unsetIn(Known, Each.Body);
  if (Unset.empty())
    return std::nullopt;
  auto OwnerOf = [&](PlaceId Id) -> const Variable & {
    return In.Variables[In.Places[Id].Owner];
  };
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>
      Names;
  for (PlaceId Id : Unset)
    Names.insert("'" + OwnerOf(Id).Name + In.Places[Id].Path.value_or("") +
                 "'");
  return Diagnostic{
      OwnerOf(Unset.find_first()).Where, Problem::Unset,
      "'" + In.DisplayName + "' may read what has no value yet: " +
          llvm::join(Names.getArrayRef().take_front(MostNamed), ", ") +
          (Names.size() > MostNamed ? " and more" : ""),
      "that alone can make a split differ; initialize them, and try again"};
}

} // namespace ksplit::analysis

#include "analysis/flow/Unset.h"
#include "analysis/flow/Slice.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::analysis {
using namespace model;

/// Unlike Effects::Writes, without what is merely declared.
static PlaceSet assignedBy(Facts &Analysis, const Expression &Code) {
  if (Code.Op == Operation::Call)
    return Analysis.effectsOf(Code.Id).Writes;
  PlaceSet Assigned;
  for (const Expression &Operand : Code.Operands)
    Assigned |= assignedBy(Analysis, Operand);
  if (Code.Op == Operation::Store)
    for (const Target &At : Analysis.pointers().addressOf(Code).Targets)
      for (PlaceId Id : Analysis.pointers().placesAt(At, Code.Size))
        Assigned.set(Id);
  return Assigned;
}

static PlaceSet unsetIn(Facts &Analysis, const Statement &Body) {
  const Kernel &Model = Analysis.kernel();
  PlaceSet Unset;
  auto Always = [](const Node &) { return true; };
  auto Observe = [&](const Node &Code, const PlaceSet &Live) {
    if (Code.Declares.empty() || !Code.Source)
      return;
    PlaceSet Assigned = assignedBy(Analysis, Code.Source->Code);
    for (VariableId Id : Code.Declares)
      if (const Variable &Declared = Model.Variables[Id];
          Declared.Kind == Storage::Local && !Declared.Name.empty())
        for (PlaceId Part = Declared.FirstPlace; Part < Declared.EndPlace;
             ++Part)
          // An array that a loop fills would always be among them.
          if (Live.test(Part) && !Assigned.test(Part) &&
              !Model.Places[Part].IsAggregate && !Model.Places[Part].IsPadding)
            Unset.set(Part);
  };
  slice(Model, Analysis.flowOf(Body), {Always, {}, Observe});
  return Unset;
}

std::optional<Diagnostic> findUnsetReads(Facts &Analysis) {
  constexpr size_t MostNamed = 8;
  const Kernel &Model = Analysis.kernel();
  PlaceSet Unset = unsetIn(Analysis, Model.Body);
  for (const Call &Site : Model.Calls)
    Unset |= unsetIn(Analysis, Site.Body);
  if (Unset.empty())
    return std::nullopt;
  auto OwnerOf = [&](PlaceId Id) -> const Variable & {
    return Model.Variables[Model.Places[Id].Owner];
  };
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>
      Names;
  for (PlaceId Id : Unset)
    Names.insert("'" + OwnerOf(Id).Name + Model.Places[Id].Path.value_or("") +
                 "'");
  return Diagnostic{
      OwnerOf(Unset.find_first()).Where, Problem::Unset,
      "'" + Model.DisplayName + "' may read what has no value yet: " +
          llvm::join(Names.getArrayRef().take_front(MostNamed), ", ") +
          (Names.size() > MostNamed ? " and more" : ""),
      "that alone can make a split differ; initialize them, and try again"};
}

} // namespace ksplit::analysis

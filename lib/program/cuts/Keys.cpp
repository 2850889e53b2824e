#include "program/cuts/Keys.h"

namespace ksplit::program {
using namespace model;

/// Adds what \p Part declares for the statements after it.
static void addDeclared(const Statement &Part, std::vector<VariableId> &Scope) {
  llvm::append_range(Scope, Part.Declares);
  if (Part.Kind == Shape::Block && !Part.IsScope)
    for (const Statement &Child : Part.Children)
      addDeclared(Child, Scope);
}

/// Returns whether \p At is below \p Outer, and leaves in \p Scope what is
/// declared on the way there.
static bool findScope(const Statement &Outer, const Cut &At,
                      std::vector<VariableId> &Scope) {
  size_t Outside = Scope.size();
  for (const Statement &Child : Outer.Children) {
    bool IsThere = Child.Id == At.At;
    if (IsThere ? !At.IsAfter : findScope(Child, At, Scope))
      return true;
    addDeclared(Child, Scope);
    if (IsThere)
      return true;
  }
  Scope.resize(Outside);
  return false;
}

std::map<std::string, PlaceId> numbersAt(const Kernel &Kernel, const Cut &At) {
  std::vector<VariableId> Scope;
  if (findScope(Kernel.Body, At, Scope))
    for (const Parameter &Declared : Kernel.Parameters)
      Scope.insert(Scope.begin(), Declared.Id);
  else
    for (const Call &Site : Kernel.Calls)
      if (findScope(Site.Body, At, Scope))
        break;
  std::map<std::string, VariableId> Innermost;
  for (VariableId Id : Scope)
    Innermost[Kernel.Variables[Id].Name] = Id;
  std::map<std::string, PlaceId> Numbers;
  for (const auto &[Name, Id] : Innermost) {
    const Variable &Named = Kernel.Variables[Id];
    if (Name.empty() ||
        (Named.Kind != Storage::Local && Named.Kind != Storage::Parameter) ||
        Named.IsReference || Named.IsVolatile || Named.IsResult)
      continue;
    for (PlaceId Part = Named.FirstPlace; Part < Named.EndPlace; ++Part)
      if (const Place &Held = Kernel.Places[Part];
          Held.Path && (Held.IsArithmetic || Held.Bits) && !Held.IsAggregate)
        Numbers[Name + *Held.Path] = Part;
  }
  return Numbers;
}

llvm::Expected<std::vector<PlaceId>> keysOf(const Kernel &Kernel, const Cut &At,
                                            const Location &Where) {
  std::vector<PlaceId> Keys;
  if (At.Order.Keys.empty())
    return Keys;
  std::map<std::string, PlaceId> Numbers = numbersAt(Kernel, At);
  for (const std::string &Name : At.Order.Keys) {
    auto Key = Numbers.find(Name);
    if (Key == Numbers.end())
      return fail(
          {Where, Problem::Sort,
           "the key '" + Name +
               "' is no local number that is in scope at the cut",
           "copy the key to a variable of its own, which is no reference"});
    Keys.push_back(Key->second);
  }
  return Keys;
}

} // namespace ksplit::program

#include "program/cuts/Lifetimes.h"
#include "llvm/ADT/Sequence.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

static bool mayPointTo(const Facts &Known, const PlaceSet &Pointers,
                       llvm::function_ref<bool(VariableId)> Ends) {
  for (PlaceId Id : Pointers)
    for (const Target &At : Known.pointers().contentOf(Id).Targets)
      if (Known.pointers().isPrivate(At.Object) && Ends(At.Object))
        return true;
  return false;
}

static void collectVariables(const Kernel &In, const Expression &Code,
                             std::set<VariableId> &Found) {
  if (Code.Op == Operation::Address)
    Found.insert(Code.Id);
  if (Code.Op == Operation::Call)
    for (VariableId Id :
         llvm::seq(In.Calls[Code.Id].FirstLocal, In.Calls[Code.Id].EndLocal))
      Found.insert(Id);
  for (const Expression &Each : Code.Operands)
    collectVariables(In, Each, Found);
}

bool outlivesTemporary(Facts &Known, CallId Id) {
  const Kernel &In = Known.kernel();
  const Call &Made = In.Calls[Id];
  auto IsOwn = [&](VariableId Each) {
    return Made.FirstLocal <= Each && Each < Made.EndLocal;
  };
  // A result that points into itself was built in a temporary, too.
  if (mayPointTo(Known, Known.effectsOf(Id).Writes, [&](VariableId Each) {
        return IsOwn(Each) || Each == Made.Result;
      }))
    return true;

  // Those of an argument end with the declaration of its parameter.
  std::set<VariableId> Temporaries;
  std::set<VariableId> Parameters;
  PlaceSet Bound;
  for (const Statement &Each : Made.Body.Children) {
    if (!Each.IsParameter)
      break;
    collectVariables(In, Each.Code, Temporaries);
    for (VariableId Declared : Each.Declares) {
      Parameters.insert(Declared);
      for (PlaceId Part : llvm::seq(In.Variables[Declared].FirstPlace,
                                    In.Variables[Declared].EndPlace))
        Bound.set(Part);
    }
  }
  return mayPointTo(Known, Bound, [&](VariableId Each) {
    return IsOwn(Each) && Temporaries.contains(Each) &&
           !Parameters.contains(Each);
  });
}

} // namespace ksplit::program

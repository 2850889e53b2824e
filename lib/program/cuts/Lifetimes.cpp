#include "program/cuts/Lifetimes.h"
#include "llvm/ADT/Sequence.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

static bool mayPointTo(const Facts &Analysis, const PlaceSet &Pointers,
                       llvm::function_ref<bool(VariableId)> Ends) {
  for (PlaceId Id : Pointers)
    for (const Target &At : Analysis.pointers().contentOf(Id).Targets)
      if (Analysis.pointers().isPrivate(At.Object) && Ends(At.Object))
        return true;
  return false;
}

static void collectVariables(const Kernel &In, const Expression &Code,
                             std::set<VariableId> &Reached) {
  if (Code.Op == Operation::Address)
    Reached.insert(Code.Id);
  if (Code.Op == Operation::Call)
    for (VariableId Id :
         llvm::seq(In.Calls[Code.Id].FirstLocal, In.Calls[Code.Id].EndLocal))
      Reached.insert(Id);
  for (const Expression &Operand : Code.Operands)
    collectVariables(In, Operand, Reached);
}

bool outlivesTemporary(Facts &Analysis, CallId Id) {
  const Kernel &In = Analysis.kernel();
  const Call &Site = In.Calls[Id];
  auto IsOwn = [&](VariableId Local) {
    return Site.FirstLocal <= Local && Local < Site.EndLocal;
  };
  // A result that points into itself was built in a temporary, too.
  if (mayPointTo(Analysis, Analysis.effectsOf(Id).Writes,
                 [&](VariableId Local) {
                   return IsOwn(Local) || Local == Site.Result;
                 }))
    return true;

  // Those of an argument end with the declaration of its parameter.
  std::set<VariableId> Temporaries;
  std::set<VariableId> Parameters;
  PlaceSet Bound;
  for (const Statement &Child : Site.Body.Children) {
    if (!Child.IsParameter)
      break;
    collectVariables(In, Child.Code, Temporaries);
    for (VariableId Declared : Child.Declares) {
      Parameters.insert(Declared);
      for (PlaceId Part : llvm::seq(In.Variables[Declared].FirstPlace,
                                    In.Variables[Declared].EndPlace))
        Bound.set(Part);
    }
  }
  return mayPointTo(Analysis, Bound, [&](VariableId Local) {
    return IsOwn(Local) && Temporaries.contains(Local) &&
           !Parameters.contains(Local);
  });
}

} // namespace ksplit::program

#include "analysis/host/Tracing.h"

namespace ksplit::analysis {
using namespace model;

const Expression &lastOf(const Expression &Source) {
  const Expression *Last = &Source;
  while (Last->Op == Operation::Sequence && !Last->Operands.empty())
    Last = &Last->Operands.back();
  return *Last;
}

bool isTruth(const HostExpr &Value) {
  if (Value.Kind == HostExpr::Sort::Integer)
    return Value.Value == 0 || Value.Value == 1;
  if (Value.is("?:"))
    return isTruth(Value.Operands[1]) && isTruth(Value.Operands[2]);
  return Value.isComparison() || Value.Kind == HostExpr::Sort::RealComparison ||
         Value.is("bool") || Value.is("!") || Value.is("&&") || Value.is("||");
}

HostExpr asTest(const HostExpr &Value) {
  if (Value.Kind == HostExpr::Sort::Integer)
    return HostExpr::truth(Value.isTrue());
  if (!isTruth(Value) && !Value.is("?:"))
    return Value;
  if (Value.isComparison() || Value.Kind == HostExpr::Sort::RealComparison)
    return Value;
  std::vector<HostExpr> Tests;
  for (const HostExpr &Operand : Value.Operands)
    Tests.push_back(asTest(Operand));
  if (Value.is("?:"))
    return HostExpr::anyOf({HostExpr::allOf({Tests[0], Tests[1]}),
                            HostExpr::allOf({!Tests[0], Tests[2]})});
  if (Value.is("!"))
    return !Tests[0];
  return Value.is("||") ? HostExpr::anyOf(Tests) : HostExpr::allOf(Tests);
}

bool isFixed(const Facts &Analysis, PlaceId Id) {
  const Kernel &Kernel = Analysis.kernel();
  VariableId Owner = Kernel.Places[Id].Owner;
  return !Analysis.pointers().hasEscaped(Owner) &&
         Analysis.pointers().definitionOf(Id).Count ==
             (Kernel.Variables[Owner].Kind == Storage::Parameter ? 0 : 1);
}

std::vector<Return> returnsBehind(const Facts &Analysis,
                                  const Expression &Source) {
  if (Source.Op != Operation::Sequence || Source.Operands.empty())
    return {};
  const Expression &Last = Source.Operands.back();
  if (Last.Op != Operation::Load || Source.Operands.size() < 2 ||
      Source.Operands.end()[-2].Op != Operation::Call)
    return returnsBehind(Analysis, Last);
  const Call &Site = Analysis.kernel().Calls[Source.Operands.end()[-2].Id];
  std::optional<PlaceId> Id = Analysis.pointers().exactPlace(Last);
  if (!Id || Analysis.kernel().Places[*Id].Owner != Site.Result ||
      Analysis.kernel().Places[*Id].Bits == 0 || isFixed(Analysis, *Id))
    return {};
  return returnsOf(Site);
}

} // namespace ksplit::analysis

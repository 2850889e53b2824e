#include "program/cuts/Attendance.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

static bool allThreadsMeetIn(Facts &Analysis, const Expression &Code,
                             bool IsConditional) {
  if (Code.Op == Operation::Call)
    return (Analysis.effectsOf(Code.Id).Does & Collective) == 0 ||
           (!IsConditional &&
            allThreadsMeet(
                Analysis,
                Analysis.flowOf(Analysis.kernel().Calls[Code.Id].Body)));
  // Unlike a named intrinsic, assembly may hold a predicate.
  if ((Code.Does & Collective) != 0 &&
      (IsConditional || (Code.Does & PartialBarrier) != 0 ||
       !Code.Text.starts_with("__")))
    return false;
  return llvm::all_of(llvm::enumerate(Code.Operands), [&](const auto &Operand) {
    return allThreadsMeetIn(
        Analysis, Operand.value(),
        IsConditional || (Code.Op == Operation::Choice && Operand.index() > 0));
  });
}

bool allThreadsMeet(Facts &Analysis, const Node &Code) {
  if ((traitsOf(Code) & Collective) == 0)
    return true;
  if (!Code.Source && Code.Kind == Shape::Code)
    return false;
  if (Code.Kind == Shape::Code)
    return allThreadsMeetIn(Analysis, Code.Source->Code, false);
  if (Code.Kind != Shape::Block || (Code.Source && Code.Source->IsUnstructured))
    return false;
  bool MayHaveLeft = false;
  for (const Node &Child : Code.Children) {
    if (MayHaveLeft ? (traitsOf(Child) & Collective) != 0
                    : !allThreadsMeet(Analysis, Child))
      return false;
    MayHaveLeft = MayHaveLeft || !exitsOf(Child).empty();
  }
  return true;
}

} // namespace ksplit::program

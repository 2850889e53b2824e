#include "program/stages/Outlining.h"
#include "analysis/flow/Folding.h"
#include "llvm/ADT/Sequence.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

/// The call's temporaries end sooner, so its result may not point to one.
static bool returnsAddress(const Kernel &In, const Call &Made) {
  if (Made.Result == None)
    return false;
  const Variable &Result = In.Variables[Made.Result];
  return llvm::any_of(llvm::seq(Result.FirstPlace, Result.EndPlace),
                      [&](PlaceId Id) { return !In.Places[Id].IsArithmetic; });
}

llvm::Expected<CallSet> findOutlined(Facts &Known,
                                     const std::set<StatementId> &Statements) {
  const Kernel &In = Known.kernel();
  CallSet Calls;
  if (Statements.empty())
    return Calls;
  if (mayFoldConstants(Known))
    return fail({In.Where, Problem::Approximate,
                 "a math function may get a constant argument, so a call that "
                 "is not inlined could change a result",
                 ""});
  std::vector<const Statement *> Named;
  forEachStatement(In, [&](const Statement &Each) {
    if (Statements.contains(Each.Id))
      Named.push_back(&Each);
  });
  for (const Statement *Each : Named) {
    llvm::ArrayRef<CallId> Made;
    if (Each->Kind == Shape::Code)
      Made = Known.effectsOf(*Each).Calls;
    if (Made.size() != 1 || In.Calls[Made.front()].Obstacle ||
        returnsAddress(In, In.Calls[Made.front()]))
      return fail({Each->Where, Problem::Plan,
                   "'noinline' needs a statement with one call, which returns "
                   "numbers or nothing",
                   ""});
    Calls.insert(Made.front());
  }
  return Calls;
}

} // namespace ksplit::program

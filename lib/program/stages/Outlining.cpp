#include "program/stages/Outlining.h"
#include "llvm/ADT/Sequence.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

/// The call's temporaries end sooner, so its result may not point to one.
static bool returnsAddress(const Kernel &In, const Call &Site) {
  if (Site.Result == None)
    return false;
  const Variable &Result = In.Variables[Site.Result];
  return llvm::any_of(llvm::seq(Result.FirstPlace, Result.EndPlace),
                      [&](PlaceId Id) { return !In.Places[Id].IsArithmetic; });
}

llvm::Expected<CallSet> findOutlined(Facts &Analysis,
                                     const std::set<StatementId> &Statements) {
  const Kernel &In = Analysis.kernel();
  CallSet Calls;
  if (Statements.empty())
    return Calls;
  if (Analysis.mayFoldConstants())
    return fail({In.Where, Problem::Approximate,
                 "a math function may get a constant argument, so a call that "
                 "is not inlined could change a result",
                 ""});
  std::vector<const Statement *> Named;
  forEachStatement(In, [&](const Statement &Child) {
    if (Statements.contains(Child.Id))
      Named.push_back(&Child);
  });
  for (const Statement *Child : Named) {
    llvm::ArrayRef<CallId> Sites;
    if (Child->Kind == Shape::Code)
      Sites = Analysis.effectsOf(*Child).Calls;
    if (Sites.size() != 1 || In.Calls[Sites.front()].Obstacle ||
        returnsAddress(In, In.Calls[Sites.front()]))
      return fail({Child->Where, Problem::Plan,
                   "'noinline' needs a statement with one call, which returns "
                   "numbers or nothing",
                   ""});
    Calls.insert(Sites.front());
  }
  return Calls;
}

} // namespace ksplit::program

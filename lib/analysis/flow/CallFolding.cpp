#include "analysis/flow/CallFolding.h"
#include "analysis/flow/ConstantFlow.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::analysis {
using namespace model;

namespace {

/// A constant is exposed as it enters or leaves one of some calls.
class CallFlow : public ConstantFlow {
public:
  CallFlow(Facts &Analysis, const std::set<CallId> &Calls)
      : ConstantFlow(Analysis), Calls(Calls) {}

private:
  void run(const Statement &Part) override {
    ConstantFlow::run(Part);
    if (IsWithin && Part.IsParameter)
      Current.Exposed = Current.Constant;
  }

  void runCall(CallId Id) override {
    llvm::SaveAndRestore Enter(IsWithin, IsWithin || Calls.contains(Id));
    const Call &Site = Analysis.kernel().Calls[Id];
    if (!IsWithin || Site.IsConditional)
      return ConstantFlow::runCall(Id);
    PlaceSet Crossing = Current.Exposed | Analysis.effectsOf(Id).Writes;
    if (Site.Result != None) {
      const Variable &Result = Analysis.kernel().Variables[Site.Result];
      for (PlaceId Part = Result.FirstPlace; Part < Result.EndPlace; ++Part)
        Crossing.set(Part);
    }
    Current.Exposed = Current.Constant;
    ConstantFlow::runCall(Id);
    Current.Exposed = Current.Constant & Crossing;
  }

  /// One operand may be enough, as for `pow(x, 2)`.
  Knowledge evaluateOperands(const Expression &Code) override {
    Knowledge Combined = Knowledge::Constant;
    for (const Expression &Operand : Code.Operands) {
      Knowledge Known = evaluate(Operand);
      IsFolded |= Known == Knowledge::Exposed && (Code.Does & Approximate) != 0;
      Combined = combine(Combined, Known);
    }
    return Combined;
  }

  const std::set<CallId> &Calls;
  bool IsWithin = false;
};

} // namespace

std::optional<Location> findFoldingAcross(Facts &Analysis,
                                          const std::set<CallId> &Calls) {
  if ((Analysis.effects().Does & Approximate) == 0)
    return std::nullopt;
  CallFlow Search(Analysis, Calls);
  Search.runKernel();
  return Search.FoldedAt;
}

} // namespace ksplit::analysis

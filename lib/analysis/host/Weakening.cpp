#include "analysis/host/Weakening.h"
#include "analysis/host/Tracing.h"

namespace ksplit::analysis {
using namespace model;

namespace {

class Weakener {
public:
  Weakener(const Facts &Analysis, LoadFilter IsSteady, Trace &Met)
      : Analysis(Analysis), IsSteady(IsSteady), Met(Met) {}

  HostExpr neededFor(const Expression &Test, bool Outcome) {
    if (++Parts > MostTracedParts)
      return HostExpr::truth(true);
    if (std::optional<HostExpr> Value =
            hostSelector(Analysis, Test, IsSteady, Met))
      return HostExpr::anyOf(
          {isInDoubt(*Value), Outcome ? asTest(*Value) : !asTest(*Value)});
    if (std::vector<Return> Ways = returnsBehind(Analysis, Test); !Ways.empty())
      return neededFor(Ways, Outcome);
    const Expression &Source = lastOf(Test);
    llvm::StringRef Operator =
        Source.IsOperator ? llvm::StringRef(Source.Text) : "";
    if (Operator == "!" || Operator == "bool")
      return neededFor(Source.Operands[0], Outcome == (Operator == "bool"));
    if (Operator == "&&" || Operator == "||")
      return ((Operator == "&&") == Outcome
                  ? HostExpr::allOf
                  : HostExpr::anyOf)({neededFor(Source.Operands[0], Outcome),
                                      neededFor(Source.Operands[1], Outcome)});
    const Expression *Stored = definitionOf(Source);
    return Stored ? neededFor(*Stored, Outcome) : HostExpr::truth(true);
  }

private:
  HostExpr neededFor(llvm::ArrayRef<Return> Ways, bool Outcome) {
    std::vector<HostExpr> Choices;
    for (const Return &Way : Ways) {
      std::vector<HostExpr> Needs;
      for (auto [Test, Taken] : Way.Tests)
        Needs.push_back(neededFor(*Test, Taken));
      Needs.push_back(neededFor(*Way.Value, Outcome));
      Choices.push_back(HostExpr::allOf(Needs));
    }
    return HostExpr::anyOf(Choices);
  }

  const Expression *definitionOf(const Expression &Load) const {
    std::optional<PlaceId> Id = Load.Op == Operation::Load && Load.Does == 0
                                    ? Analysis.pointers().exactPlace(Load)
                                    : std::nullopt;
    return Id && Analysis.kernel().Places[*Id].Bits != 0 &&
                   isFixed(Analysis, *Id)
               ? Analysis.pointers().definitionOf(*Id).Source
               : nullptr;
  }

  const Facts &Analysis;
  LoadFilter IsSteady;
  Trace &Met;
  unsigned Parts = 0;
};

} // namespace

HostExpr isInDoubt(const HostExpr &Value) {
  std::vector<HostExpr> Doubts;
  Value.forEachPart([&](const HostExpr &Part) {
    if (Part.Kind == HostExpr::Sort::RealComparison)
      for (const HostExpr &Side : Part.Operands)
        if (Side.Kind == HostExpr::Sort::Argument)
          Doubts.push_back(!HostExpr{HostExpr::Sort::Call, {Side}, "isPlain"});
  });
  return HostExpr::anyOf(Doubts);
}

HostExpr neededFor(const Facts &Analysis, const Expression &Test, bool Outcome,
                   LoadFilter IsSteady, Trace &Met) {
  return Weakener(Analysis, IsSteady, Met).neededFor(Test, Outcome);
}

} // namespace ksplit::analysis

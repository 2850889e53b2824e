#include "program/steps/Guards.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

namespace {

class Collector {
public:
  std::vector<HostExpr> Needed;
  bool IsKnown = true;

  explicit Collector(const Facts &Analysis) : Analysis(Analysis) {}

  /// Returns whether \p Loop is below \p Outer.
  bool find(const Node &Outer, const Node &Loop) {
    for (auto [Index, Child] : llvm::enumerate(Outer.Children)) {
      if (&Child != &Loop && !find(Child, Loop))
        continue;
      IsKnown &= Outer.Kind != Shape::Switch;
      if (Outer.Kind == Shape::If)
        require(Outer.Children[0].Source->Code, Index == 1);
      if (Outer.Kind == Shape::Block)
        for (const Node &Earlier :
             llvm::ArrayRef(Outer.Children).take_front(Index))
          pass(Earlier);
      return true;
    }
    return false;
  }

private:
  void pass(const Node &Earlier) {
    if (exitsOf(Earlier).empty())
      return;
    if (Earlier.Kind == Shape::If && alwaysJumps(Earlier.Children[1]) &&
        exitsOf(Earlier.Children[2]).empty())
      require(Earlier.Children[0].Source->Code, false);
    else
      IsKnown = false;
  }

  /// Where the value may come from; an index counts as FromThreadIndex.
  unsigned originsOf(const Expression &Source) const {
    unsigned Origins = Source.Op == Operation::Builtin ? FromThreadIndex : 0U;
    if (Source.Op == Operation::Load) {
      std::optional<PlaceId> Id = Analysis.pointers().exactPlace(Source);
      Origins |= Id ? Analysis.pointers().contentOf(*Id).Origins : FromMemory;
    }
    for (const Expression &Operand : Source.Operands)
      Origins |= originsOf(Operand);
    return Origins;
  }

  void require(const Expression &Test, bool Outcome) {
    llvm::StringRef Operator =
        Test.IsOperator ? llvm::StringRef(Test.Text) : "";
    if (std::optional<HostExpr> OnHost = hostCondition(Analysis, Test)) {
      Needed.push_back(Outcome ? *OnHost : !*OnHost);
    } else if (Operator == "!" || Operator == "bool") {
      require(Test.Operands[0], Outcome == (Operator == "bool"));
    } else if (Operator == (Outcome ? "&&" : "||")) {
      require(Test.Operands[0], Outcome);
      require(Test.Operands[1], Outcome);
    } else {
      IsKnown &= originsOf(Test) == FromThreadIndex;
    }
  }

  const Facts &Analysis;
};

} // namespace

std::optional<HostExpr> conditionToReach(const Facts &Analysis,
                                         const Node &Root, const Node &Loop) {
  Collector Guards(Analysis);
  Guards.find(Root, Loop);
  if (!Guards.IsKnown)
    return std::nullopt;
  return HostExpr::allOf(Guards.Needed);
}

} // namespace ksplit::program

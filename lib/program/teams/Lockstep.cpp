#include "program/teams/Lockstep.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

namespace {

class StepChecker {
public:
  StepChecker(Facts &Analysis, const Team &Lanes, StatementId Root)
      : Analysis(Analysis), Lanes(Lanes), Root(Root) {}

  /// \p IsLast if a thread that has run \p Part returns.
  bool keepsStep(const Node &Part, bool IsLast) {
    if (!exchanges(Part))
      return llvm::all_of(exitsOf(Part), [&](const Node *Exit) {
        return Exit->Target == Root;
      });
    if (isExchange(Part))
      return llvm::none_of(Part.Children,
                           [&](const Node &Child) { return exchanges(Child); });
    if (Part.Kind == Shape::If)
      return branchKeepsStep(Part, IsLast);
    if (Part.Kind == Shape::Loop)
      return loopKeepsStep(Part);
    return Part.Kind == Shape::Block &&
           llvm::all_of(Part.Children, [&](const Node &Child) {
             return keepsStep(Child, IsLast && &Child == &Part.Children.back());
           });
  }

private:
  bool isExchange(const Node &Part) const {
    if (Part.Part != Role::OfMapping)
      return false;
    const TeamStep &Step = Lanes.Steps[Part.Tag];
    return Step.Kind == TeamStep::Sort::Round || Step.Synchronizes ||
           (Step.Kind == TeamStep::Sort::Lead && !Step.Handovers.empty());
  }

  bool exchanges(const Node &Part) const {
    return isExchange(Part) ||
           llvm::any_of(Part.Children,
                        [&](const Node &Child) { return exchanges(Child); });
  }

  bool isCounter(const Expression &Access) const {
    std::optional<PlaceId> Id = Analysis.pointers().exactPlace(Access);
    return Id && Access.Operands[0].Op == Operation::Address &&
           Counters.contains(*Id);
  }

  bool isUniform(const Expression &Code) const {
    using enum Operation;
    if (Code.Op == Load || Code.Op == Builtin) {
      std::optional<Polynomial> Value = Analysis.valueOf(Code);
      return (Code.Op == Load && isCounter(Code)) ||
             (Value && Analysis.symbols().isUniform(*Value));
    }
    if (Code.Op == Store)
      return isCounter(Code) && isUniform(Code.Operands[1]);
    return Code.Does == 0 &&
           llvm::is_contained({Constant, Declare, Add, Subtract, Multiply,
                               Convert, Compute, Reduce, Choice, Sequence},
                              Code.Op) &&
           llvm::all_of(Code.Operands, [&](const Expression &Operand) {
             return isUniform(Operand);
           });
  }

  bool isUniform(const Node &Header) const {
    return Header.Part == Role::Original && Header.Source &&
           isUniform(Header.Source->Code);
  }

  bool branchKeepsStep(const Node &If, bool IsLast) {
    bool IsEarlyReturn = IsLast && If.Children[2].Kind == Shape::Block &&
                         If.Children[2].Children.empty();
    return (IsEarlyReturn || (isUniform(If.Children[0]) &&
                              If.Children[0].Own->Writes.empty())) &&
           keepsStep(If.Children[1], IsLast) &&
           keepsStep(If.Children[2], IsLast);
  }

  bool loopKeepsStep(const Node &Loop) {
    std::optional<Counter> Counted = counterOf(Analysis, Loop);
    const Node &Start = Loop.Children[0];
    if (!Counted || !Start.Own || !Start.Own->Kills.test(Counted->Place) ||
        Start.Own->Reads.test(Counted->Place))
      return false;
    llvm::SaveAndRestore Enter(Counters);
    Counters.insert(Counted->Place);
    return isUniform(Start) && isUniform(Loop.Children[1]) &&
           keepsStep(Loop.Children[2], /*IsLast=*/false);
  }

  Facts &Analysis;
  const Team &Lanes;
  StatementId Root;
  /// Of the loops around, which are the same in all teams.
  std::set<PlaceId> Counters;
};

} // namespace

bool areInStep(Facts &Analysis, const Team &Lanes, const Node &Body) {
  return StepChecker(Analysis, Lanes, Body.Id).keepsStep(Body, /*IsLast=*/true);
}

} // namespace ksplit::program

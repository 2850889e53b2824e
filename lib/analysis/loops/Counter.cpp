#include "analysis/loops/Counter.h"

namespace ksplit::analysis {
using namespace model;

const Expression &onlyPartOf(const Expression &Code) {
  const Expression *Only = &Code;
  while (Only->Op == Operation::Sequence && Only->Operands.size() == 1)
    Only = &Only->Operands.front();
  return *Only;
}

PlaceSet writesOf(const Node &Root) {
  PlaceSet Written;
  forEachNode(Root, [&](const Node &Part) {
    if (Part.Own)
      Written |= Part.Own->Writes;
  });
  return Written;
}

std::optional<Counter> counterOf(const Facts &Analysis, const Node &Loop) {
  // A round of 32 iterations then stays far from wrapping around.
  constexpr int64_t LongestStride = 1 << 20;
  const Statement *Source = Loop.Children[3].Source;
  if (!Source || Loop.testsLast())
    return std::nullopt;
  const Expression &Step = onlyPartOf(Source->Code);
  if (Step.Op != Operation::Update || Step.Does != 0 || Step.Bits < 32 ||
      (Step.Text != "+=" && Step.Text != "-=") ||
      Step.Operands[0].Op != Operation::Address ||
      Step.Operands[1].Op != Operation::Constant)
    return std::nullopt;
  int64_t Amount = Step.Operands[1].Value.value_or(0);
  std::optional<PlaceId> Id = Analysis.pointers().exactPlace(Step);
  if (!Id || Amount == 0 || Amount < -LongestStride || Amount > LongestStride ||
      Step.Size > sizeof(int64_t) || Analysis.kernel().Places[*Id].Path != "" ||
      writesOf(Loop.Children[1]).test(*Id) ||
      writesOf(Loop.Children[2]).test(*Id))
    return std::nullopt;
  return Counter{*Id, Step.Text == "+=" ? Amount : -Amount};
}

static bool names(const Expression &Code, VariableId Named) {
  return (Code.Op == Operation::Address && Code.Id == Named) ||
         llvm::any_of(Code.Operands, [&](const Expression &Operand) {
           return names(Operand, Named);
         });
}

/// True if \p Code is a sum of the counter and of what does not depend on it.
static bool isSumOf(const Facts &Analysis, const Expression &Code,
                    PlaceId Counted) {
  if (Code.Op == Operation::Load && Code.Operands[0].Op == Operation::Address)
    return true;
  if (llvm::is_contained({Operation::Add, Operation::Subtract,
                          Operation::Multiply, Operation::Convert},
                         Code.Op))
    return llvm::all_of(Code.Operands, [&](const Expression &Operand) {
      return isSumOf(Analysis, Operand, Counted);
    });
  return !names(Code, Analysis.kernel().Places[Counted].Owner);
}

/// Whether \p Code can read the counter other than by its name.
static bool readsIndirectly(const Facts &Analysis, const Expression &Code,
                            VariableId Named) {
  return (Code.Op == Operation::Load &&
          Code.Operands[0].Op != Operation::Address &&
          llvm::is_contained(
              llvm::map_range(Analysis.pointers().addressOf(Code).Targets,
                              std::mem_fn(&Target::Object)),
              Named)) ||
         llvm::any_of(Code.Operands, [&](const Expression &Operand) {
           return readsIndirectly(Analysis, Operand, Named);
         });
}

bool hasFixedBound(Facts &Analysis, const Node &Loop, const Counter &Counted) {
  const Node &Test = Loop.Children[1];
  if (!Test.Source || !Loop.Source->Resumed || !Test.Declares.empty() ||
      Test.Own->isObservable() ||
      Test.Own->Reads.intersects(writesOf(Loop.Children[2])))
    return false;
  const Kernel &Owner = Analysis.kernel();
  VariableId Named = Owner.Places[Counted.Place].Owner;
  for (PlaceId Id : Test.Own->Writes)
    if (const Variable &Written = Owner.Variables[Owner.Places[Id].Owner];
        !Written.IsResult && !Written.Name.empty())
      return false;
  const Expression &Compared = onlyPartOf(Test.Source->Code);
  return Compared.Op == Operation::Reduce && Compared.IsOperator &&
         Compared.Id != 0 && names(Compared, Named) &&
         !readsIndirectly(Analysis, Compared, Named) &&
         llvm::none_of(Test.Own->Calls,
                       [&](CallId Id) {
                         return Analysis.effectsOf(Id).Reads.test(
                             Counted.Place);
                       }) &&
         llvm::all_of(Compared.Operands, [&](const Expression &Side) {
           return isSumOf(Analysis, Side, Counted.Place);
         });
}

} // namespace ksplit::analysis

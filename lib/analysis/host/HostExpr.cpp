#include "analysis/host/HostExpr.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MathExtras.h"

namespace ksplit::analysis {

static llvm::StringRef oppositeOf(llvm::StringRef Comparison) {
  return llvm::StringSwitch<llvm::StringRef>(Comparison)
      .Case("==", "!=")
      .Case("!=", "==")
      .Case("<", ">=")
      .Case(">=", "<")
      .Case(">", "<=")
      .Case("<=", ">")
      .Default("");
}

/// \p Decisive is the truth of an operand that decides the whole.
static HostExpr junction(const char *Operator, bool Decisive,
                         llvm::ArrayRef<HostExpr> Tests) {
  std::vector<HostExpr> Flat;
  for (const HostExpr &Test : Tests) {
    if (Test.Kind == HostExpr::Sort::Integer) {
      if (Test.isTrue() == Decisive)
        return HostExpr::truth(Decisive);
      continue;
    }
    for (const HostExpr &Part : Test.is(Operator)
                                    ? llvm::ArrayRef(Test.Operands)
                                    : llvm::ArrayRef(Test))
      if (!llvm::is_contained(Flat, Part))
        Flat.push_back(Part);
  }
  if (Flat.size() > 1)
    return HostExpr::apply(Operator, std::move(Flat));
  return Flat.empty() ? HostExpr::truth(!Decisive) : Flat.front();
}

HostExpr HostExpr::integer(int64_t Value) {
  bool FitsInt = llvm::isInt<32>(Value) && Value != INT32_MIN;
  return {Sort::Integer, {}, "", Value, {uint8_t(FitsInt ? 32 : 64), true}};
}

HostExpr HostExpr::convert(IntegerType Type, HostExpr Operand) {
  bool IsTyped = Operand.Kind == Sort::Integer ||
                 Operand.Kind == Sort::Convert || Operand.Kind == Sort::Load;
  if (IsTyped && Operand.Type == Type)
    return Operand;
  if (Operand.Kind == Sort::Integer && Operand.Value >= 0 && Type.Bits >= 32 &&
      llvm::isUIntN(Type.Bits - Type.Signed, Operand.Value))
    return {Sort::Integer, {}, "", Operand.Value, Type};
  return {Sort::Convert, {std::move(Operand)}, "", 0, Type};
}

HostExpr HostExpr::compare(std::string Operator, HostExpr Left,
                           HostExpr Right) {
  auto IsOrdered = [](const HostExpr &Side) {
    return Side.Kind == Sort::Integer && (Side.Type.Signed || Side.Value >= 0);
  };
  if (!IsOrdered(Left) || !IsOrdered(Right))
    return apply(std::move(Operator), {std::move(Left), std::move(Right)});
  if (Left.Value == Right.Value)
    return truth(Operator.ends_with('=') && Operator != "!=");
  return truth(Operator == "!=" ||
               Operator.front() == (Left.Value < Right.Value ? '<' : '>'));
}

HostExpr HostExpr::allOf(llvm::ArrayRef<HostExpr> Tests) {
  return junction("&&", false, Tests);
}

HostExpr HostExpr::anyOf(llvm::ArrayRef<HostExpr> Tests) {
  return junction("||", true, Tests);
}

bool HostExpr::isComparison() const {
  return Kind == Sort::Operator && !oppositeOf(Name).empty();
}

HostExpr HostExpr::operator!() const {
  if (Kind == Sort::Integer)
    return truth(isFalse());
  if (is("!"))
    return Operands.front();
  if (isComparison())
    return apply(oppositeOf(Name).str(), Operands);
  if (!is("&&") && !is("||"))
    return apply("!", {*this});
  std::vector<HostExpr> Opposites;
  for (const HostExpr &Operand : Operands)
    Opposites.push_back(!Operand);
  return is("&&") ? anyOf(Opposites) : allOf(Opposites);
}

void HostExpr::forEachPart(
    llvm::function_ref<void(const HostExpr &)> Visit) const {
  Visit(*this);
  for (const HostExpr &Operand : Operands)
    Operand.forEachPart(Visit);
}

std::strong_ordering HostExpr::operator<=>(const HostExpr &Other) const {
  if (std::strong_ordering Order =
          std::tie(Kind, Name, Value, Type) <=>
          std::tie(Other.Kind, Other.Name, Other.Value, Other.Type);
      std::is_neq(Order))
    return Order;
  return std::lexicographical_compare_three_way(
      Operands.begin(), Operands.end(), Other.Operands.begin(),
      Other.Operands.end());
}

} // namespace ksplit::analysis

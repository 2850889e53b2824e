#include "analysis/host/HostText.h"
#include "support/RuntimeNames.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::analysis {
using llvm::formatv;

static std::string nameOf(IntegerType Type) {
  return formatv("{0}int{1}_t", Type.Signed ? "" : "u", unsigned{Type.Bits});
}

static std::string literalOf(const HostExpr &Number) {
  if (Number.Value == INT64_MIN)
    return "INT64_MIN";
  std::string Digits = std::to_string(Number.Value);
  if (Number.Type == HostExpr::integer(Number.Value).Type)
    return Digits;
  return Number.Type == IntegerType{32, false} && Number.Value >= 0
             ? Digits + "u"
             : nameOf(Number.Type) + "(" + Digits + ")";
}

/// Higher binds tighter. Zero where readers do not know the order by heart.
static int precedenceOf(const HostExpr &Operation) {
  if (Operation.is("*") || Operation.is("/") || Operation.is("%"))
    return 5;
  if (Operation.is("+") || Operation.is("-"))
    return 4;
  if (Operation.isComparison() ||
      Operation.Kind == HostExpr::Sort::RealComparison)
    return 3;
  if (Operation.is("&&") || Operation.is("||"))
    return 2;
  return Operation.is("?:") ? 1 : 0;
}

std::string argumentText(const model::Kernel &Kernel, model::PlaceId Id) {
  const model::Place &Held = Kernel.Places[Id];
  const std::string &Name = Kernel.Variables[Held.Owner].Name;
  if (Held.Path)
    return Name + *Held.Path;
  return formatv("ksplit2::memberOf<{0}>({1}, {2})",
                 Held.IsPointer               ? "const void *"
                 : Held.Bits != 0             ? nameOf({Held.Bits, Held.Signed})
                 : Held.Size == sizeof(float) ? "float"
                                              : "double",
                 Name, Held.Offset);
}

std::string HostText::listOf(llvm::ArrayRef<HostExpr> Values) const {
  return llvm::join(
      llvm::map_range(Values, [&](const HostExpr &Value) { return of(Value); }),
      ", ");
}

std::string HostText::operandOf(const HostExpr &Operand, const HostExpr &Outer,
                                bool IsFirst) const {
  int Around = Outer.Operands.size() == 1 ? 0 : precedenceOf(Outer);
  bool IsBare = true;
  if (Operand.Kind == HostExpr::Sort::Integer)
    IsBare = Operand.Value >= 0 || Outer.Operands.size() > 1;
  else if ((Operand.Kind == HostExpr::Sort::Operator && !Operand.is("bool")) ||
           Operand.Kind == HostExpr::Sort::RealComparison)
    IsBare =
        Operand.Operands.size() == 1
            ? Around == 2 || Around == 1
            : Around != 0 &&
                  (precedenceOf(Operand) > Around ||
                   (precedenceOf(Operand) == Around && Around > 3 && IsFirst));
  return IsBare ? of(Operand) : "(" + of(Operand) + ")";
}

std::string HostText::operationOf(const HostExpr &Operation) const {
  if (Operation.is("bool"))
    return "bool(" + listOf(Operation.Operands) + ")";
  std::vector<std::string> Operands;
  for (const HostExpr &Operand : Operation.Operands)
    Operands.push_back(operandOf(Operand, Operation, Operands.empty()));
  if (Operands.size() == 1)
    return Operation.Name + Operands[0];
  if (Operation.is("?:"))
    return Operands[0] + " ? " + Operands[1] + " : " + Operands[2];
  return llvm::join(Operands, " " + Operation.Name + " ");
}

std::string HostText::of(const HostExpr &Value) const {
  using enum HostExpr::Sort;
  constexpr int64_t FirstOfGrid = 3 * int64_t(model::Builtin::GridDim);
  switch (Value.Kind) {
  case Integer:
    return literalOf(Value);
  case Real:
    return Value.Name.empty() ? std::to_string(Value.Value) + ".0" : Value.Name;
  case Argument:
    return argumentText(Kernel, Value.Value);
  case Address:
    return "&" + Kernel.Variables[Value.Value].Symbol;
  case Extent:
    return Launch + (Value.Value < FirstOfGrid ? ".block." : ".grid.") +
           "xyz"[Value.Value % 3];
  case TripCount:
    return TripCounts[Value.Value];
  case Operator:
  case RealComparison:
    return operationOf(Value);
  case Convert:
    return nameOf(Value.Type) + "(" + listOf(Value.Operands) + ")";
  case Load:
    return inRuntime(formatv("loadAt<{0}>({1})", nameOf(Value.Type),
                             listOf(Value.Operands)));
  case Range:
    return this->Range + (Value.Operands.empty()
                              ? "::unknown()"
                              : "(" + listOf(Value.Operands) + ")");
  case RangeBelow:
    return this->Range + "::below(" + listOf(Value.Operands) + ")";
  case RangeAs:
    return formatv("{0}.as<{1}>()", operandOf(Value.Operands[0], Value, true),
                   nameOf(Value.Type));
  case Call:
    return inRuntime(Value.Name + "(" + listOf(Value.Operands) + ")");
  case Members:
    return "{" + listOf(Value.Operands) + "}";
  }
  llvm_unreachable("each sort returns");
}

std::string HostText::ofTest(const HostExpr &Test) const {
  return Test.Kind == HostExpr::Sort::Integer
             ? llvm::toStringRef(Test.isTrue()).str()
             : of(Test);
}

std::string HostText::of(const Precondition &Needed) const {
  constexpr std::array Names = {"Apart",   "NonZero",  "Outside",
                                "Bounded", "Readable", "Within"};
  return formatv("require{0}{1}({2})", Names[size_t(Needed.Kind)],
                 Needed.Kind == Precondition::Sort::Readable
                     ? "<" + nameOf(Needed.Type) + ">"
                     : "",
                 listOf(Needed.Operands));
}

} // namespace ksplit::analysis

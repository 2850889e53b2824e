#include "program/stages/Constants.h"
#include "analysis/host/HostText.h"
#include "analysis/host/HostValues.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

std::map<std::string, PlaceId> integerArgumentsOf(const Facts &Analysis) {
  const Kernel &Kernel = Analysis.kernel();
  std::map<std::string, PlaceId> Arguments;
  for (PlaceId Id : Analysis.effects().Reads) {
    const Place &Held = Kernel.Places[Id];
    const Variable &Owner = Kernel.Variables[Held.Owner];
    if (Owner.Kind == Storage::Parameter && !Owner.IsVolatile && Held.Path &&
        Held.Bits != 0 && Held.Bits <= 64 && !Held.IsAggregate)
      Arguments[argumentText(Kernel, Id)] = Id;
  }
  return Arguments;
}

static bool fits(int64_t Value, IntegerType Type) {
  return Type.Signed ? llvm::isIntN(Type.Bits, Value)
                     : Value >= 0 && llvm::isUIntN(Type.Bits, Value);
}

/// Nothing if \p Value needs more than the \p Assumed arguments.
static std::optional<int64_t> valueUnder(const Kernel &Kernel,
                                         const plan::Constants &Assumed,
                                         const HostExpr &Value) {
  if (Value.Kind == HostExpr::Sort::Integer)
    return Value.Value;
  if (Value.Kind == HostExpr::Sort::Argument) {
    auto Known = Assumed.find(argumentText(Kernel, Value.Value));
    return Known == Assumed.end() ? std::nullopt : std::optional(Known->second);
  }
  std::vector<int64_t> Operands;
  for (const HostExpr &Operand : Value.Operands) {
    std::optional<int64_t> Known = valueUnder(Kernel, Assumed, Operand);
    if (!Known)
      return std::nullopt;
    Operands.push_back(*Known);
  }
  if (Value.Kind == HostExpr::Sort::Convert && fits(Operands[0], Value.Type))
    return Operands[0];
  if (Operands.size() != 2)
    return std::nullopt;
  return Value.is("+")   ? llvm::checkedAdd(Operands[0], Operands[1])
         : Value.is("-") ? llvm::checkedSub(Operands[0], Operands[1])
         : Value.is("*") ? llvm::checkedMul(Operands[0], Operands[1])
                         : std::nullopt;
}

llvm::Expected<Specialization> specialize(Facts &Analysis,
                                          const plan::Constants &Assumed) {
  const Kernel &Kernel = Analysis.kernel();
  std::vector<HostExpr> Tests;
  if (Assumed.empty())
    return Specialization();
  std::map<std::string, PlaceId> Arguments = integerArgumentsOf(Analysis);
  std::map<PlaceId, int64_t> Values;
  for (const auto &[Name, Value] : Assumed) {
    auto Named = Arguments.find(Name);
    if (Named == Arguments.end())
      return fail({Kernel.Where, Problem::Assume,
                   "'" + Name + "' is no integer argument that it reads", ""});
    const Place &Held = Kernel.Places[Named->second];
    IntegerType Type{Held.Bits, Held.Signed};
    if (!fits(Value, Type))
      return fail({Kernel.Where, Problem::Assume,
                   "'" + Name + "' cannot hold " + std::to_string(Value), ""});
    HostExpr Argument = HostExpr::leaf(HostExpr::Sort::Argument, Named->second);
    Tests.push_back(HostExpr::apply(
        "==", {Held.IsArithmetic ? Argument : HostExpr::convert(Type, Argument),
               HostExpr::integer(Value)}));
    Values[Named->second] = Value;
  }
  auto Runs = [&](const Statement &Loop) {
    std::optional<HostExpr> Span =
        Loop.Span ? hostValue(Analysis, *Loop.Span) : std::nullopt;
    return Span && valueUnder(Kernel, Assumed, *Span).value_or(0) > 0;
  };
  auto [Concealed, Folded] = findFoldingBy(Analysis, Values, Runs);
  if (Folded)
    return fail({*Folded, Problem::Approximate,
                 "with these constants a math function here may get a "
                 "constant argument, which could change its result",
                 "assume fewer arguments"});
  return Specialization{std::move(Tests), std::move(Concealed)};
}

} // namespace ksplit::program

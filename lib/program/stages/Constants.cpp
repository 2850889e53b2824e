#include "program/stages/Constants.h"
#include "analysis/host/HostText.h"
#include "llvm/Support/MathExtras.h"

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

std::map<std::string, PlaceId> alignmentsOf(const Facts &Analysis) {
  const Kernel &Kernel = Analysis.kernel();
  std::map<std::string, PlaceId> Pointers;
  for (const Access *Touch :
       llvm::make_first_range(Analysis.effects().Accesses))
    for (ObjectId Object : Touch->Objects) {
      std::optional<PlaceId> Id = Analysis.pointers().argumentOf(Object);
      if (!Id)
        continue;
      // A stage assigns to it.
      const Place &Held = Kernel.Places[*Id];
      const Variable &Owner = Kernel.Variables[Held.Owner];
      if (Held.IsPointer && Held.Path && !Held.IsAggregate && !Held.IsConst &&
          !Owner.IsConst && !Owner.IsVolatile && !Owner.IsReference)
        Pointers[argumentText(Kernel, *Id) + " % 16"] = *Id;
    }
  return Pointers;
}

HostExpr misalignmentOf(PlaceId Pointer) {
  return {HostExpr::Sort::Call,
          {HostExpr::leaf(HostExpr::Sort::Argument, Pointer)},
          "misalignmentOf"};
}

static bool fits(int64_t Value, IntegerType Type) {
  return Type.Signed ? llvm::isIntN(Type.Bits, Value)
                     : Value >= 0 && llvm::isUIntN(Type.Bits, Value);
}

/// Nothing if \p Sum needs more than these \p Values.
static std::optional<int64_t>
valueUnder(const Symbols &Atoms, const std::map<PlaceId, int64_t> &Values,
           const Polynomial &Sum) {
  auto ValueOf = [&](const Atom &Part) -> std::optional<int64_t> {
    if (Part.Kind == Atom::Sort::Argument && Values.contains(Part.Id))
      return Values.at(Part.Id);
    std::optional<int64_t> Inner = Part.Kind == Atom::Sort::Wrapped
                                       ? valueUnder(Atoms, Values, Part.Inner)
                                       : std::nullopt;
    return Inner && fits(*Inner, {static_cast<uint8_t>(Part.Id), Part.Signed})
               ? Inner
               : std::nullopt;
  };
  int64_t Total = 0;
  for (auto [Product, Term] : Sum.Terms) {
    for (AtomId Id : Product)
      if (std::optional<int64_t> Factor = ValueOf(Atoms.atom(Id));
          !Factor || llvm::MulOverflow(Term, *Factor, Term))
        return std::nullopt;
    if (llvm::AddOverflow(Total, Term, Total))
      return std::nullopt;
  }
  return Total;
}

llvm::Expected<Specialization> specialize(Facts &Analysis,
                                          const plan::Constants &Assumed) {
  const Kernel &Kernel = Analysis.kernel();
  std::vector<HostExpr> Tests;
  if (Assumed.empty())
    return Specialization();
  std::map<std::string, PlaceId> Arguments = integerArgumentsOf(Analysis);
  std::map<PlaceId, int64_t> Values;
  std::map<std::string, PlaceId> Pointers = alignmentsOf(Analysis);
  for (const auto &[Name, Value] : Assumed) {
    if (auto Pointer = Pointers.find(Name); Pointer != Pointers.end()) {
      if (Value != 0)
        return fail({Kernel.Where, Problem::Assume,
                     "'" + Name + "' can only be assumed to be 0", ""});
      Tests.push_back(HostExpr::apply(
          "==", {misalignmentOf(Pointer->second), HostExpr::integer(0)}));
      continue;
    }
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
  if (Values.empty())
    return Specialization{std::move(Tests)};
  auto Runs = [&](const Statement &Loop) {
    std::optional<Polynomial> Span =
        Loop.Span ? Analysis.valueOf(*Loop.Span) : std::nullopt;
    int64_t Length =
        Span ? valueUnder(Analysis.symbols(), Values, *Span).value_or(0) : 0;
    return Length != 0 && (Length > 0) == (Loop.Stride > 0);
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

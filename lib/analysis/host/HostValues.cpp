#include "analysis/host/HostValues.h"

namespace ksplit::analysis {
using namespace model;

namespace {

using MaybeExpr = std::optional<HostExpr>;

/// This also ends a cycle of definitions.
constexpr unsigned MostParts = 64;

IntegerType typeOf(const Expression &Typed) {
  return {Typed.Bits, Typed.Signed};
}

bool mayTrap(const Expression &Binary) {
  std::optional<int64_t> Right = Binary.Operands[1].Value;
  if (Binary.Text == "/" || Binary.Text == "%")
    return Right.value_or(0) <= 0;
  return (Binary.Text == "<<" || Binary.Text == ">>") && !Right;
}

/// Follows an expression through its variables, back to the arguments.
class Tracer {
public:
  Tracer(const Facts &Analysis, std::vector<UniformLoad> *Loads)
      : Kernel(Analysis.kernel()), Pointers(Analysis.pointers()),
        Analysis(Analysis), Loads(Loads) {}

  MaybeExpr conditionOf(const Expression &Source) {
    if (Source.Op == Operation::Sequence && Source.Operands.size() == 1)
      return conditionOf(Source.Operands.front());
    llvm::StringRef Operator =
        Source.IsOperator ? llvm::StringRef(Source.Text) : "";
    if (Operator == "bool" || Operator == "!") {
      MaybeExpr Inner = conditionOf(Source.Operands[0]);
      return Inner && Operator == "!" ? !*Inner : Inner;
    }
    if (Operator.ends_with("null")) {
      std::optional<Address> At = addressOf(Source.Operands[0]);
      if (!At || At->Base.Kind != HostExpr::Sort::Argument || At->Bytes != 0 ||
          !At->Indices.empty())
        return std::nullopt;
      return Operator == "null" ? !At->Base : At->Base;
    }
    if (Operator != "&&" && Operator != "||")
      return valueOf(Source);
    MaybeExpr Left = conditionOf(Source.Operands[0]);
    MaybeExpr Right = conditionOf(Source.Operands[1]);
    if (!Left || !Right)
      return std::nullopt;
    return (Operator == "&&" ? HostExpr::allOf
                             : HostExpr::anyOf)({*Left, *Right});
  }

  MaybeExpr valueOf(const Expression &Source) {
    if (++Parts > MostParts || (Source.Does & ~MakesPointer) != 0)
      return std::nullopt;
    if (Source.Op == Operation::Sequence && Source.Operands.size() == 1)
      return valueOf(Source.Operands.front());
    if (Source.Op == Operation::Constant)
      return constantOf(Source);
    if (Source.Op == Operation::Load)
      return loadOf(Source);
    if (Source.IsOperator && Source.Text.ends_with("null")) {
      MaybeExpr Test = conditionOf(Source);
      return Test ? HostExpr::apply("bool", {*Test}) : Test;
    }
    std::vector<HostExpr> Operands;
    for (const Expression &Operand : Source.Operands) {
      // The third operand of && and || only stands for their short cut.
      if (Source.Op == Operation::Choice && Operands.size() == 2)
        break;
      MaybeExpr Value = valueOf(Operand);
      if (!Value)
        return std::nullopt;
      Operands.push_back(std::move(*Value));
    }
    if (Source.Op == Operation::Convert)
      return HostExpr::convert(typeOf(Source), Operands[0]);
    if (!Source.IsOperator || (Operands.size() == 2 && mayTrap(Source)))
      return std::nullopt;
    return HostExpr::apply(Source.Text, std::move(Operands));
  }

private:
  static MaybeExpr constantOf(const Expression &Source) {
    if (!Source.Value || *Source.Value == INT64_MIN)
      return std::nullopt;
    HostExpr Number = HostExpr::integer(*Source.Value);
    if (Source.Bits != 0)
      Number.Type = typeOf(Source);
    return Number;
  }

  /// Whether \p Id gets one value, and keeps it.
  bool isFixed(PlaceId Id) const {
    VariableId Owner = Kernel.Places[Id].Owner;
    return !Pointers.hasEscaped(Owner) &&
           Pointers.definitionOf(Id).Count ==
               (Kernel.Variables[Owner].Kind == Storage::Parameter ? 0 : 1);
  }

  bool isArgument(PlaceId Id) const {
    const Place &Held = Kernel.Places[Id];
    return Kernel.Variables[Held.Owner].Kind == Storage::Parameter && Held.Path;
  }

  MaybeExpr loadOf(const Expression &Load) {
    std::optional<PlaceId> Id = Pointers.exactPlace(Load);
    if (Load.Bits == 0)
      return std::nullopt;
    if (!Id)
      return Loads ? deviceLoadOf(Load) : std::nullopt;
    while (++Parts <= MostParts) {
      const Place &Held = Kernel.Places[*Id];
      const Definition &Defined = Pointers.definitionOf(*Id);
      // The bits must be read as the type that they were written as.
      if (Held.Bits != Load.Bits || Held.Signed != Load.Signed || !isFixed(*Id))
        break;
      if (isArgument(*Id)) {
        HostExpr Argument = HostExpr::leaf(HostExpr::Sort::Argument, *Id);
        return Held.IsArithmetic ? Argument
                                 : HostExpr::convert(typeOf(Load), Argument);
      }
      if (Defined.Source) {
        MaybeExpr Value = valueOf(*Defined.Source);
        bool HasType =
            typeOf(*Defined.Source) == typeOf(Load) && Load.Bits >= 32;
        return Value && !HasType ? HostExpr::convert(typeOf(Load), *Value)
                                 : Value;
      }
      if (Defined.CopyOf == None)
        break;
      Id = Defined.CopyOf;
    }
    return std::nullopt;
  }

  /// A pointer argument or a variable, and bytes from there.
  struct Address {
    HostExpr Base;
    int64_t Bytes = 0;
    /// More bytes.
    std::vector<HostExpr> Indices;
  };

  std::optional<Address> addressOf(const Expression &Source) {
    if (++Parts > MostParts)
      return std::nullopt;
    if (Source.Op == Operation::Narrow)
      return addressOf(Source.Operands[0]);
    if (Source.Op == Operation::Address) {
      const Variable &Named = Kernel.Variables[Source.Id];
      if (Named.Symbol.empty() || Named.Kind == Storage::Shared)
        return std::nullopt;
      return Address{HostExpr::leaf(HostExpr::Sort::Address, Source.Id)};
    }
    if (Source.Op == Operation::Load)
      return pointerIn(Pointers.exactPlace(Source).value_or(None));
    std::optional<Address> Moved = Source.Op == Operation::Offset
                                       ? addressOf(Source.Operands[0])
                                       : std::nullopt;
    if (!Moved)
      return std::nullopt;
    const Expression &Offset = Source.Operands[1];
    Moved->Bytes += Offset.Value.value_or(0);
    if (Offset.Value)
      return Moved;
    MaybeExpr Index = Offset.Op == Operation::Multiply
                          ? hostValue(Analysis, Offset.Operands[0])
                          : std::nullopt;
    if (!Index)
      return std::nullopt;
    Moved->Indices.push_back(HostExpr::apply(
        "*", {HostExpr::convert({64, true}, *Index),
              HostExpr::integer(Offset.Operands[1].Value.value_or(0))}));
    return Moved;
  }

  std::optional<Address> pointerIn(PlaceId Id) {
    if (Id == None || ++Parts > MostParts || !Kernel.Places[Id].IsPointer ||
        !isFixed(Id))
      return std::nullopt;
    if (isArgument(Id))
      return Address{HostExpr::leaf(HostExpr::Sort::Argument, Id)};
    const Definition &Defined = Pointers.definitionOf(Id);
    return Defined.Source ? addressOf(*Defined.Source)
                          : pointerIn(Defined.CopyOf);
  }

  MaybeExpr deviceLoadOf(const Expression &Load) {
    std::optional<Address> At = addressOf(Load.Operands[0]);
    // Where a bit-field lies within its bytes, the model does not say.
    if (!At || Load.IsBitField)
      return std::nullopt;
    HostExpr Bytes = HostExpr::integer(At->Bytes);
    for (const HostExpr &Index : At->Indices)
      Bytes = Bytes.isFalse() ? Index : HostExpr::apply("+", {Bytes, Index});
    Loads->push_back(
        {&Load,
         {HostExpr::Sort::Load, {At->Base, Bytes}, "", 0, typeOf(Load)}});
    return Loads->back().Value;
  }

  const model::Kernel &Kernel;
  const PointsTo &Pointers;
  const Facts &Analysis;
  std::vector<UniformLoad> *Loads;
  unsigned Parts = 0;
};

} // namespace

std::optional<HostExpr> hostValue(const Facts &Analysis,
                                  const Expression &Source,
                                  std::vector<UniformLoad> *Loads) {
  return Tracer(Analysis, Loads).valueOf(Source);
}

std::optional<HostExpr> hostCondition(const Facts &Analysis,
                                      const Expression &Source,
                                      std::vector<UniformLoad> *Loads) {
  return Tracer(Analysis, Loads).conditionOf(Source);
}

} // namespace ksplit::analysis

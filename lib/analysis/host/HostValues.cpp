#include "analysis/host/HostValues.h"
#include "analysis/host/Tracing.h"
#include <cmath>

namespace ksplit::analysis {
using namespace model;

namespace {

using MaybeExpr = std::optional<HostExpr>;

IntegerType typeOf(const Expression &Typed) {
  return {Typed.Bits, Typed.Signed};
}

bool mayTrap(const Expression &Binary) {
  std::optional<int64_t> Right = Binary.Operands[1].Value;
  if (Binary.Text == "/" || Binary.Text == "%")
    return Right.value_or(0) <= 0;
  return (Binary.Text == "<<" || Binary.Text == ">>") && !Right;
}

/// Follows an expression through its variables and calls, back to the
/// arguments.
class Tracer {
public:
  Trace Met;

  Tracer(const Facts &Analysis, LoadFilter IsSteady, bool TakesReals)
      : Kernel(Analysis.kernel()), Pointers(Analysis.pointers()),
        Analysis(Analysis), IsSteady(IsSteady), TakesReals(TakesReals) {}

  MaybeExpr conditionOf(const Expression &Source) {
    MaybeExpr Value = valueOf(Source);
    return Value ? asTest(*Value) : Value;
  }

  MaybeExpr valueOf(const Expression &Source) {
    if (++Parts > MostTracedParts)
      return fail("it has too many parts");
    if ((Source.Does & ~MakesPointer) != 0)
      return std::nullopt;
    if (Source.Op == Operation::Sequence)
      return sequenceOf(Source);
    if (Source.Op == Operation::Constant)
      return constantOf(Source);
    if (Source.Op == Operation::Load)
      return loadOf(Source);
    if (Source.IsRealOperator)
      return TakesReals ? realComparisonOf(Source) : std::nullopt;
    if (Source.IsOperator && Source.Text.ends_with("null"))
      return nullTestOf(Source);
    if (Source.Op == Operation::Reduce && !Source.IsOperator)
      return fail("it computes with floating-point numbers or pointers");
    bool IsJunction = Source.Op == Operation::Choice && Source.IsOperator;
    std::vector<HostExpr> Operands;
    // The third operand of && and || only stands for their short cut.
    for (const Expression &Operand :
         llvm::ArrayRef(Source.Operands).drop_back(IsJunction)) {
      MaybeExpr Value = valueOf(Operand);
      if (!Value)
        return std::nullopt;
      Operands.push_back(std::move(*Value));
    }
    return operationOf(Source, std::move(Operands));
  }

private:
  std::nullopt_t fail(const llvm::Twine &Why, bool IsInMemory = false) {
    Met.add({{}, {}, Why.str(), IsInMemory});
    return std::nullopt;
  }

  static MaybeExpr constantOf(const Expression &Source) {
    if (!Source.Value || *Source.Value == INT64_MIN)
      return std::nullopt;
    HostExpr Number = HostExpr::integer(*Source.Value);
    if (Source.Bits != 0)
      Number.Type = typeOf(Source);
    return Number;
  }

  MaybeExpr operationOf(const Expression &Source,
                        std::vector<HostExpr> Operands) {
    if (Source.Op == Operation::Convert)
      return HostExpr::convert(typeOf(Source), Operands[0]);
    if (Source.Op == Operation::Choice && !Source.IsOperator)
      return HostExpr::apply("?:", std::move(Operands));
    if (Source.Op == Operation::Intrinsic && !Source.Text.empty())
      return fail("it calls '" + Source.Text + "'");
    if (!Source.IsOperator)
      return std::nullopt;
    if (Operands.size() == 2 && mayTrap(Source))
      return fail(
          "its '" + Source.Text +
          "' is not by a positive constant, and could trap on the host");
    HostExpr Value = HostExpr::apply(Source.Text, std::move(Operands));
    return Value.isComparison()
               ? HostExpr::compare(Value.Name, Value.Operands[0],
                                   Value.Operands[1])
               : Value;
  }

  MaybeExpr nullTestOf(const Expression &Source) {
    std::optional<Address> At = addressOf(Source.Operands[0]);
    if (!At || At->Base.Kind != HostExpr::Sort::Argument || At->Bytes != 0 ||
        !At->Indices.empty())
      return std::nullopt;
    return HostExpr::apply(Source.Text == "null" ? "!" : "bool", {At->Base});
  }

  /// What comes before the last operand reaches it only through variables.
  MaybeExpr sequenceOf(const Expression &Source) {
    if (Source.Operands.empty())
      return std::nullopt;
    std::vector<Return> Ways = returnsBehind(Analysis, Source);
    if (Ways.empty())
      return valueOf(lastOf(Source));
    const Place &Result = Kernel.Places[*Pointers.exactPlace(lastOf(Source))];
    MaybeExpr Whole;
    for (const Return &Way : llvm::reverse(Ways)) {
      MaybeExpr Value = storedIn(Result, *Way.Value);
      if (!Value)
        return std::nullopt;
      std::vector<HostExpr> Tests;
      // A test that failed has led to an earlier way.
      for (auto [Test, Outcome] : Way.Tests) {
        MaybeExpr Holds = Outcome ? conditionOf(*Test) : HostExpr::truth(true);
        if (!Holds)
          return std::nullopt;
        Tests.push_back(std::move(*Holds));
      }
      Whole =
          !Whole
              ? *Value
              : HostExpr::apply("?:", {HostExpr::allOf(Tests), *Value, *Whole});
    }
    return Whole;
  }

  MaybeExpr storedIn(const Place &Held, const Expression &Source) {
    MaybeExpr Value = valueOf(Source);
    if (!Value)
      return std::nullopt;
    IntegerType Type{Held.Bits, Held.Signed};
    auto HasType = [&](const auto &Typed) {
      return IntegerType{Typed.Bits, Typed.Signed} == Type;
    };
    // What is narrower than an int becomes one wherever it is used.
    bool Fits = Value->Kind == HostExpr::Sort::Argument
                    ? HasType(Kernel.Places[Value->Value])
                : Type.Bits < 32 ? isTruth(*Value)
                                 : HasType(lastOf(Source));
    return Fits ? *Value : HostExpr::convert(Type, *Value);
  }

  bool isArgument(PlaceId Id) const {
    return Kernel.Variables[Kernel.Places[Id].Owner].Kind == Storage::Parameter;
  }

  std::nullopt_t failAsChanging(PlaceId Id) {
    const Variable &Owner = Kernel.Variables[Kernel.Places[Id].Owner];
    std::string Name = "'" + Owner.Name + "'";
    if (Pointers.hasEscaped(Kernel.Places[Id].Owner))
      return fail("the address of " + Name + " is stored in memory");
    if (isArgument(Id))
      return fail("the kernel may change " + Name);
    if (Owner.IsResult)
      return fail("ksplit cannot follow the ways in which a callee returns");
    // A loop's counter is no option of the launch.
    if (Owner.Name.empty() || Pointers.definitionOf(Id).Repeats)
      return std::nullopt;
    if (Kernel.Places[Id].Path != "")
      return fail("ksplit cannot follow a member of " + Name);
    return fail(Name + " is assigned more than once");
  }

  /// The argument, or the place with an expression, that \p Id is a copy of.
  std::optional<PlaceId> originalOf(PlaceId Id) {
    const Place &Read = Kernel.Places[Id];
    while (Id != None && ++Parts <= MostTracedParts) {
      const Place &Held = Kernel.Places[Id];
      // The bits must be read as the type that they were written as.
      if (Held.Bits != Read.Bits || Held.Signed != Read.Signed ||
          (Held.Bits == 0 && (!Held.IsArithmetic || Held.IsInteger)))
        return std::nullopt;
      if (!isFixed(Analysis, Id))
        return failAsChanging(Id);
      const Definition &Defined = Pointers.definitionOf(Id);
      if (isArgument(Id) || Defined.Source)
        return Id;
      Id = Defined.CopyOf;
    }
    return std::nullopt;
  }

  std::nullopt_t failAsPart(const Expression &Load) {
    if (llvm::all_of(Pointers.addressOf(Load).Targets, [&](const Target &At) {
          const Variable *Object = Pointers.variableOf(At.Object);
          return Object && Object->Kind == Storage::Parameter && At.Offset;
        }))
      return fail("it reads a part of an array, of a union, or of a struct "
                  "that is packed, has bit-fields or has virtual functions");
    return std::nullopt;
  }

  MaybeExpr loadOf(const Expression &Load) {
    std::optional<PlaceId> Id = Pointers.exactPlace(Load);
    MaybeExpr Value = Id ? placeOf(*Id, Load) : deviceLoadOf(Load);
    if (Value && Load.Id != 0)
      Met.Enumerations.emplace(*Value, Load.Id);
    return Value || Id ? Value : failAsPart(Load);
  }

  MaybeExpr placeOf(PlaceId Id, const Expression &Load) {
    const Place &Read = Kernel.Places[Id];
    IntegerType Type{Read.Bits, Read.Signed};
    // The load of a result, or of a struct, has no type of its own.
    if (Read.Bits == 0 || (Load.Bits != 0 && typeOf(Load) != Type))
      return std::nullopt;
    std::optional<PlaceId> Original = originalOf(Id);
    if (!Original)
      return std::nullopt;
    if (!isArgument(*Original))
      return storedIn(Read, *Pointers.definitionOf(*Original).Source);
    HostExpr Argument = HostExpr::leaf(HostExpr::Sort::Argument, *Original);
    const Place &Held = Kernel.Places[*Original];
    return Held.IsArithmetic || !Held.Path ? Argument
                                           : HostExpr::convert(Type, Argument);
  }

  /// An argument or a literal. Widening changes no comparison.
  MaybeExpr realOf(const Expression &Written) {
    const Expression &Source = lastOf(Written);
    if (++Parts > MostTracedParts || (Source.Does & ~MakesPointer) != 0)
      return std::nullopt;
    if (Source.IsRealOperator && Source.Text == "double")
      return realOf(Source.Operands[0]);
    if (Source.Op == Operation::Constant) {
      double Number = 0;
      if (Source.Value ||
          llvm::StringRef(Source.Text).rtrim('f').getAsDouble(Number) ||
          std::fpclassify(Number) == FP_SUBNORMAL ||
          std::fpclassify(static_cast<float>(Number)) == FP_SUBNORMAL)
        return fail(
            "it compares with a constant that is subnormal or not finite");
      return HostExpr{HostExpr::Sort::Real, {}, Source.Text};
    }
    if (Source.Op != Operation::Load)
      return fail("it computes with floating-point numbers, which the host "
                  "may round differently");
    std::optional<PlaceId> Id = Pointers.exactPlace(Source);
    if (!Id)
      return addressOf(Source.Operands[0])
                 ? fail("it compares a floating-point number in device memory",
                        true)
                 : failAsPart(Source);
    std::optional<PlaceId> Original =
        Kernel.Places[*Id].Bits == 0 ? originalOf(*Id) : std::nullopt;
    if (!Original || Kernel.Places[*Id].Size < sizeof(float))
      return std::nullopt;
    return isArgument(*Original)
               ? HostExpr::leaf(HostExpr::Sort::Argument, *Original)
               : realOf(*Pointers.definitionOf(*Original).Source);
  }

  MaybeExpr realComparisonOf(const Expression &Source) {
    if (Source.Text == "double")
      return std::nullopt;
    bool IsTest = Source.Text == "bool";
    MaybeExpr Left = realOf(Source.Operands[0]);
    MaybeExpr Right = IsTest ? HostExpr{HostExpr::Sort::Real, {}, "0"}
                             : realOf(Source.Operands[1]);
    if (!Left || !Right)
      return std::nullopt;
    return HostExpr{HostExpr::Sort::RealComparison,
                    {*Left, *Right},
                    IsTest ? "!=" : Source.Text};
  }

  /// A pointer argument or a variable, and bytes from there.
  struct Address {
    HostExpr Base;
    int64_t Bytes = 0;
    /// More bytes.
    std::vector<HostExpr> Indices;
  };

  std::optional<Address> addressOf(const Expression &Written) {
    const Expression &Source = lastOf(Written);
    if (++Parts > MostTracedParts)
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
    if (Id == None || ++Parts > MostTracedParts ||
        !Kernel.Places[Id].IsPointer || !isFixed(Analysis, Id))
      return std::nullopt;
    if (isArgument(Id))
      return Address{HostExpr::leaf(HostExpr::Sort::Argument, Id)};
    const Definition &Defined = Pointers.definitionOf(Id);
    return Defined.Source ? addressOf(*Defined.Source)
                          : pointerIn(Defined.CopyOf);
  }

  MaybeExpr deviceLoadOf(const Expression &Load) {
    if (!IsSteady || Load.Bits == 0)
      return std::nullopt;
    std::optional<Address> At = addressOf(Load.Operands[0]);
    // Where a bit-field lies within its bytes, the model does not say.
    if (!At || Load.IsBitField)
      return std::nullopt;
    HostExpr Bytes = HostExpr::integer(At->Bytes);
    for (const HostExpr &Index : At->Indices)
      Bytes = Bytes.isFalse() ? Index : HostExpr::apply("+", {Bytes, Index});
    UniformLoad Loaded{
        &Load, {HostExpr::Sort::Load, {At->Base, Bytes}, "", 0, typeOf(Load)}};
    if (!IsSteady(Loaded))
      return fail("the kernel may write the memory that it reads", true);
    Met.Loads.push_back(Loaded);
    return Loaded.Value;
  }

  const model::Kernel &Kernel;
  const PointsTo &Pointers;
  const Facts &Analysis;
  LoadFilter IsSteady;
  bool TakesReals;
  unsigned Parts = 0;
};

} // namespace

void Trace::add(const Trace &More) {
  for (const UniformLoad &Load : More.Loads)
    if (!llvm::is_contained(
            llvm::map_range(Loads, std::mem_fn(&UniformLoad::Source)),
            Load.Source))
      Loads.push_back(Load);
  Enumerations.insert(More.Enumerations.begin(), More.Enumerations.end());
  if (Obstacle.empty())
    std::tie(Obstacle, IsInMemory) = std::tie(More.Obstacle, More.IsInMemory);
}

std::optional<HostExpr> hostValue(const Facts &Analysis,
                                  const Expression &Source) {
  return Tracer(Analysis, nullptr, /*TakesReals=*/false).valueOf(Source);
}

std::optional<HostExpr> hostCondition(const Facts &Analysis,
                                      const Expression &Source) {
  return Tracer(Analysis, nullptr, /*TakesReals=*/false).conditionOf(Source);
}

std::optional<HostExpr> hostSelector(const Facts &Analysis,
                                     const Expression &Source,
                                     LoadFilter IsSteady, Trace &Met) {
  Tracer Search(Analysis, IsSteady, /*TakesReals=*/true);
  MaybeExpr Value = Search.valueOf(Source);
  if (!Value)
    Search.Met = {{}, {}, Search.Met.Obstacle, Search.Met.IsInMemory};
  Met.add(Search.Met);
  return Value;
}

} // namespace ksplit::analysis

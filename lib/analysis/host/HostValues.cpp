#include "analysis/host/HostValues.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::analysis {
using namespace model;

namespace {

using Text = std::optional<std::string>;
/// This also ends a cycle of definitions.
constexpr unsigned MostParts = 64;

std::string typeOf(const Expression &Typed) {
  return (Typed.Signed ? "int" : "uint") + std::to_string(Typed.Bits) + "_t";
}

bool mayTrap(const Expression &Binary) {
  std::optional<int64_t> Right = Binary.Operands[1].Value;
  if (Binary.Text == "/" || Binary.Text == "%")
    return Right.value_or(0) <= 0;
  return (Binary.Text == "<<" || Binary.Text == ">>") && !Right;
}

class Printer {
public:
  Printer(const Facts &Known, std::vector<UniformLoad> *Loads)
      : Known(Known), Loads(Loads) {}

  std::optional<Condition> printCondition(const Expression &Source) {
    if (Source.Op == Operation::Sequence && Source.Operands.size() == 1)
      return printCondition(Source.Operands.front());
    llvm::StringRef Operator =
        Source.IsOperator ? llvm::StringRef(Source.Text) : "";
    if (Operator == "bool" || Operator == "!") {
      std::optional<Condition> Inner = printCondition(Source.Operands[0]);
      return Inner && Operator == "!" ? !*Inner : Inner;
    }
    if (Operator.ends_with("null")) {
      std::optional<Address> At = addressOf(Source.Operands[0]);
      if (!At || At->Named || At->Bytes != 0 || !At->MoreBytes.empty())
        return std::nullopt;
      Condition IsSet{At->Base, "!" + At->Base};
      return Operator == "null" ? !IsSet : IsSet;
    }
    if (Operator == "&&" || Operator == "||") {
      std::optional<Condition> Left = printCondition(Source.Operands[0]);
      std::optional<Condition> Right = printCondition(Source.Operands[1]);
      if (!Left || !Right)
        return std::nullopt;
      return (Operator == "&&" ? Condition::allOf
                               : Condition::anyOf)({*Left, *Right});
    }
    std::string Opposite = llvm::StringSwitch<const char *>(Operator)
                               .Case("==", "!=")
                               .Case("!=", "==")
                               .Case("<", ">=")
                               .Case(">=", "<")
                               .Case(">", "<=")
                               .Case("<=", ">")
                               .Default("");
    Text Left = print(Opposite.empty() ? Source : Source.Operands[0]);
    if (Left && Opposite.empty())
      return Condition{*Left, "!" + *Left};
    Text Right = Left ? print(Source.Operands[1]) : Left;
    if (!Left || !Right)
      return std::nullopt;
    return Condition{*Left + " " + Source.Text + " " + *Right,
                     *Left + " " + Opposite + " " + *Right};
  }

  Text print(const Expression &Source) {
    if (++Parts > MostParts || (Source.Does & ~MakesPointer) != 0)
      return std::nullopt;
    if (Source.Op == Operation::Sequence && Source.Operands.size() == 1)
      return print(Source.Operands.front());
    if (Source.Op == Operation::Constant)
      return printConstant(Source);
    if (Source.Op == Operation::Load)
      return printLoad(Source);
    if (Source.IsOperator && Source.Text.ends_with("null")) {
      std::optional<Condition> Test = printCondition(Source);
      return Test ? Text("bool(" + Test->IfTrue + ")") : std::nullopt;
    }

    std::vector<std::string> Operands;
    for (const Expression &Each : Source.Operands) {
      // The third operand of && and || only stands for their short cut.
      if (Source.Op == Operation::Choice && Operands.size() == 2)
        break;
      Text Part = print(Each);
      if (!Part)
        return std::nullopt;
      Operands.push_back(*Part);
    }
    if (Source.Op == Operation::Convert)
      return typeOf(Source) + "(" + Operands[0] + ")";
    if (!Source.IsOperator || (Operands.size() == 2 && mayTrap(Source)))
      return std::nullopt;
    if (Operands.size() == 1)
      return Source.Text + "(" + Operands[0] + ")";
    return "(" + Operands[0] + " " + Source.Text + " " + Operands[1] + ")";
  }

private:
  static Text printConstant(const Expression &Source) {
    if (!Source.Value || *Source.Value == INT64_MIN)
      return std::nullopt;
    std::string Number = std::to_string(*Source.Value);
    bool IsInt = Source.Bits == 0 || (Source.Bits == 32 && Source.Signed &&
                                      *Source.Value != INT32_MIN);
    return IsInt ? Number : typeOf(Source) + "(" + Number + ")";
  }

  Text printLoad(const Expression &Load) {
    std::optional<PlaceId> Id = Known.pointers().exactPlace(Load);
    if (Load.Bits == 0)
      return std::nullopt;
    if (!Id)
      return Loads ? printDeviceLoad(Load) : std::nullopt;
    while (++Parts <= MostParts) {
      const Place &Held = Known.kernel().Places[*Id];
      const Variable &Owner = Known.kernel().Variables[Held.Owner];
      const Definition &Defined = Known.pointers().definitionOf(*Id);
      bool IsArgument = Owner.Kind == Storage::Parameter;
      // The bits must be read as the type that they were written as.
      if (Held.Bits != Load.Bits || Held.Signed != Load.Signed ||
          Known.pointers().hasEscaped(Held.Owner) ||
          Defined.Count != (IsArgument ? 0 : 1))
        break;
      if (IsArgument && Held.Path)
        return Held.IsArithmetic
                   ? Owner.Name + *Held.Path
                   : typeOf(Load) + "(" + Owner.Name + *Held.Path + ")";
      if (Defined.Source) {
        Text Value = print(*Defined.Source);
        bool HasType = Defined.Source->Bits == Load.Bits &&
                       Defined.Source->Signed == Load.Signed && Load.Bits >= 32;
        return Value && !HasType ? Text(typeOf(Load) + "(" + *Value + ")")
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
    std::string Base;
    const Variable *Named = nullptr;
    int64_t Bytes = 0;
    std::string MoreBytes;
  };

  std::optional<Address> addressOf(const Expression &Source) {
    if (++Parts > MostParts)
      return std::nullopt;
    if (Source.Op == Operation::Narrow)
      return addressOf(Source.Operands[0]);
    if (Source.Op == Operation::Address) {
      const Variable &Named = Known.kernel().Variables[Source.Id];
      if (Named.Symbol.empty() || Named.Kind == Storage::Shared)
        return std::nullopt;
      return Address{"&" + Named.Symbol, &Named};
    }
    if (Source.Op == Operation::Load)
      return pointerIn(Known.pointers().exactPlace(Source).value_or(None));
    std::optional<Address> Moved = Source.Op == Operation::Offset
                                       ? addressOf(Source.Operands[0])
                                       : std::nullopt;
    if (!Moved)
      return std::nullopt;
    const Expression &By = Source.Operands[1];
    Moved->Bytes += By.Value.value_or(0);
    if (By.Value)
      return Moved;
    Text Index = By.Op == Operation::Multiply ? hostText(Known, By.Operands[0])
                                              : std::nullopt;
    if (!Index)
      return std::nullopt;
    Moved->MoreBytes += llvm::formatv(" + int64_t({0}) * {1}", *Index,
                                      By.Operands[1].Value.value_or(0));
    return Moved;
  }

  std::optional<Address> pointerIn(PlaceId Id) {
    if (Id == None || ++Parts > MostParts)
      return std::nullopt;
    const Place &Held = Known.kernel().Places[Id];
    const Variable &Owner = Known.kernel().Variables[Held.Owner];
    const Definition &Defined = Known.pointers().definitionOf(Id);
    bool IsArgument = Owner.Kind == Storage::Parameter;
    if (!Held.IsPointer || Known.pointers().hasEscaped(Held.Owner) ||
        Defined.Count != (IsArgument ? 0 : 1))
      return std::nullopt;
    if (IsArgument && Held.Path)
      return Address{Owner.Name + *Held.Path};
    return Defined.Source ? addressOf(*Defined.Source)
                          : pointerIn(Defined.CopyOf);
  }

  Text printDeviceLoad(const Expression &Load) {
    std::optional<Address> At = addressOf(Load.Operands[0]);
    // Where a bit-field lies within its bytes, the model does not say.
    if (!At || Load.IsBitField)
      return std::nullopt;
    std::string Bytes = std::to_string(At->Bytes) + At->MoreBytes;
    std::string Arguments =
        "<" + typeOf(Load) + ">(" + At->Base + ", " + Bytes + ")";
    Loads->push_back({&Load, !At->Named ? "ksplit::isReadable" + Arguments
                             : At->MoreBytes.empty()
                                 ? ""
                                 : llvm::formatv("uint64_t({0}) < {1}", Bytes,
                                                 At->Named->Size)
                                       .str()});
    return "ksplit::loadAt" + Arguments;
  }

  const Facts &Known;
  std::vector<UniformLoad> *Loads;
  unsigned Parts = 0;
};

} // namespace

std::optional<std::string> hostText(const Facts &Known,
                                    const Expression &Source,
                                    std::vector<UniformLoad> *Loads) {
  return Printer(Known, Loads).print(Source);
}

std::optional<Condition> hostCondition(const Facts &Known,
                                       const Expression &Source,
                                       std::vector<UniformLoad> *Loads) {
  return Printer(Known, Loads).printCondition(Source);
}

Condition Condition::anyOf(llvm::ArrayRef<Condition> Parts) {
  if (Parts.size() <= 1)
    return Parts.empty() ? Condition{"false", "true"} : Parts.front();
  std::vector<std::string> Truths;
  std::vector<std::string> Opposites;
  for (const Condition &Each : Parts) {
    Truths.push_back(Each.IfTrue.find("&&") == std::string::npos
                         ? Each.IfTrue
                         : "(" + Each.IfTrue + ")");
    Opposites.push_back(Each.IfFalse);
  }
  return {"(" + llvm::join(Truths, " || ") + ")",
          llvm::join(Opposites, " && ")};
}

Condition Condition::allOf(llvm::ArrayRef<Condition> Parts) {
  return !anyOf(
      llvm::map_to_vector(Parts, [](const Condition &Each) { return !Each; }));
}

} // namespace ksplit::analysis

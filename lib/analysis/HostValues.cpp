#include "analysis/HostValues.h"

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
  explicit Printer(const Facts &Known) : Known(Known) {}

  Text print(const Expression &Source) {
    if (++Parts > MostParts || (Source.Does & ~MakesPointer) != 0)
      return std::nullopt;
    if (Source.Op == Operation::Sequence && Source.Operands.size() == 1)
      return print(Source.Operands.front());
    if (Source.Op == Operation::Constant)
      return printConstant(Source);
    if (Source.Op == Operation::Load)
      return printLoad(Source);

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
    if (!Id || Load.Bits == 0)
      return std::nullopt;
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
        return Value ? Text(typeOf(Load) + "(" + *Value + ")") : Value;
      }
      if (Defined.CopyOf == None)
        break;
      Id = Defined.CopyOf;
    }
    return std::nullopt;
  }

  const Facts &Known;
  unsigned Parts = 0;
};

} // namespace

std::optional<std::string> hostText(const Facts &Known,
                                    const Expression &Source) {
  return Printer(Known).print(Source);
}

} // namespace ksplit::analysis

#include "analysis/loops/Arithmetic.h"

namespace ksplit::analysis {
using namespace model;

static std::optional<Polynomial> compare(const Expression &Code,
                                         llvm::ArrayRef<Outcome> Operands) {
  if (!Code.IsOperator || Code.Id == 0 || Operands.size() != 2)
    return std::nullopt;
  std::optional<int64_t> Left = Operands[0].asConstant();
  std::optional<int64_t> Right = Operands[1].asConstant();
  if (!Left || !Right ||
      (!Code.Operands[0].Signed && (*Left < 0 || *Right < 0)))
    return std::nullopt;
  Ordering Found = *Left < *Right ? Less : *Left == *Right ? Equal : Greater;
  return Polynomial::constant((Code.Id & Found) != 0);
}

static Polynomial fitted(Facts &Analysis, const Polynomial &Sum,
                         const Expression &Code) {
  // Signed arithmetic does not overflow in a valid program.
  return Code.Signed && Code.Bits >= 32
             ? Sum
             : Analysis.symbols().wrap(Sum, Code.Bits, Code.Signed);
}

std::optional<PlaceId> scalarOf(const Facts &Analysis, const Expression &Code) {
  std::optional<PlaceId> Id = Analysis.pointers().exactPlace(Code);
  if (!Id || Code.IsBitField)
    return std::nullopt;
  const Place &Slot = Analysis.kernel().Places[*Id];
  const Expression &Typed =
      Code.Op == Operation::Store && Code.Bits == 0 ? Code.Operands[1] : Code;
  return Slot.IsPointer || (Slot.IsInteger && Slot.Bits == Typed.Bits &&
                            Slot.Signed == Typed.Signed && Slot.Size <= 8)
             ? Id
             : std::nullopt;
}

std::optional<Polynomial> combine(Facts &Analysis, const Expression &Code,
                                  llvm::ArrayRef<Outcome> Operands) {
  constexpr size_t MostTerms = 16;
  if (Operands.empty())
    return Analysis.valueOf(Code);
  if (Code.Op == Operation::Sequence || Code.Op == Operation::Narrow)
    return Operands.back().Value;
  if (Code.Op == Operation::Reduce)
    return compare(Code, Operands);
  const std::optional<Polynomial> &Left = Operands.front().Value;
  const std::optional<Polynomial> &Right = Operands.back().Value;
  if (!Left || !Right || Left->Terms.size() + Right->Terms.size() > MostTerms)
    return std::nullopt;
  switch (Code.Op) {
  case Operation::Convert:
    return Analysis.symbols().wrap(*Left, Code.Bits, Code.Signed);
  case Operation::Offset:
  case Operation::Add:
    return fitted(Analysis, *Left + *Right, Code);
  case Operation::Subtract:
    return fitted(Analysis, *Left - *Right, Code);
  case Operation::Multiply:
    return fitted(Analysis, *Left * *Right, Code);
  default:
    return std::nullopt;
  }
}

std::optional<Polynomial>
storedValue(Facts &Analysis, const Expression &Code, const Outcome &Given,
            llvm::function_ref<Polynomial()> OldValue) {
  if (Code.Op == Operation::Store || !Given.Value)
    return Given.Value;
  if (Code.Bits == 0 || (Code.Text != "+=" && Code.Text != "-=") ||
      (Code.Operands[1].Bits != 0 && (Code.Operands[1].Bits != Code.Bits ||
                                      Code.Operands[1].Signed != Code.Signed)))
    return std::nullopt;
  Polynomial Old = OldValue();
  return fitted(Analysis,
                Code.Text == "+=" ? Old + *Given.Value : Old - *Given.Value,
                Code);
}

} // namespace ksplit::analysis

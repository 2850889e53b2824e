// What a wrapper works out from the arguments and the launch, as a tree. Some
// of it can also stand at the top of a stage.
#ifndef KSPLIT_ANALYSIS_HOST_HOSTEXPR_H
#define KSPLIT_ANALYSIS_HOST_HOSTEXPR_H

#include "model/Kernel.h"
#include "llvm/ADT/ArrayRef.h"

namespace ksplit::analysis {

struct IntegerType {
  uint8_t Bits = 32;
  bool Signed = true;

  auto operator<=>(const IntegerType &) const = default;
};

struct HostExpr {
  enum class Sort {
    /// Value, of Type. As a truth, it is 0 or 1.
    Integer,
    /// Value, as a double. Or the literal Name, if there is one.
    Real,
    /// The value that place Value has at launch.
    Argument,
    /// The address of variable Value.
    Address,
    /// The launch's blockDim or gridDim, numbered as in model::Expression.
    Extent,
    /// Element Value of Program::TripCounts.
    TripCount,
    /// Name, on one or two operands. && and || take any number, and ?: three.
    Operator,
    /// Name, between two floating-point numbers. For a NaN both `a < b` and
    /// `a >= b` are false, so no comparison is another's opposite.
    RealComparison,
    /// The operand, as Type.
    Convert,
    /// A Type in device memory, at a pointer plus bytes. Only for a stage.
    Load,
    /// The runtime's Range of the values from one operand to another. With
    /// none, it is unknown.
    Range,
    /// The Range of the indices below the operand.
    RangeBelow,
    /// The operand, a Range, after conversion to Type.
    RangeAs,
    /// The runtime's function Name.
    Call,
    /// The members of one of the runtime's structs.
    Members,
  };

  Sort Kind = Sort::Integer;
  std::vector<HostExpr> Operands;
  std::string Name;
  int64_t Value = 0;
  IntegerType Type;

  static HostExpr leaf(Sort Kind, int64_t Value) {
    return {Kind, {}, "", Value};
  }
  /// An int, if it fits one.
  static HostExpr integer(int64_t Value);
  static HostExpr truth(bool Holds) { return integer(Holds); }
  static HostExpr apply(std::string Operator, std::vector<HostExpr> Operands) {
    return {Sort::Operator, std::move(Operands), std::move(Operator)};
  }
  static HostExpr convert(IntegerType Type, HostExpr Operand);
  /// Of two integers of one type. It folds constants.
  static HostExpr compare(std::string Operator, HostExpr Left, HostExpr Right);
  /// These two flatten their operands, and fold the constant ones.
  static HostExpr allOf(llvm::ArrayRef<HostExpr> Tests);
  static HostExpr anyOf(llvm::ArrayRef<HostExpr> Tests);

  bool is(llvm::StringRef Operator) const {
    return Kind == Sort::Operator && Name == Operator;
  }
  bool isComparison() const;
  bool isTrue() const { return Kind == Sort::Integer && Value != 0; }
  bool isFalse() const { return Kind == Sort::Integer && Value == 0; }
  /// The opposite truth, with no `!` before a comparison, an && or an ||.
  HostExpr operator!() const;

  void forEachPart(llvm::function_ref<void(const HostExpr &)> Visit) const;

  std::strong_ordering operator<=>(const HostExpr &Other) const;
  bool operator==(const HostExpr &Other) const {
    return std::is_eq(*this <=> Other);
  }
};

} // namespace ksplit::analysis

#endif

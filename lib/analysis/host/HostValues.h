// Integers that are the same in all threads of a launch, as code that can stand
// in the wrapper or at the top of a stage.
#ifndef KSPLIT_ANALYSIS_HOST_HOSTVALUES_H
#define KSPLIT_ANALYSIS_HOST_HOSTVALUES_H

#include "analysis/flow/Facts.h"

namespace ksplit::analysis {

/// A load from device memory whose address depends only on the arguments.
struct UniformLoad {
  const model::Expression *Source = nullptr;
  /// Host code that is true if it can run anywhere. Empty if it always can.
  std::string IsReadable;
};

/// In terms of the kernel's parameters, and safe as an operand of any operator.
/// Nothing if the value may differ between threads, or working it out may trap.
/// With \p Loads it may read device memory, and is then device code.
std::optional<std::string> hostText(const Facts &Known,
                                    const model::Expression &Source,
                                    std::vector<UniformLoad> *Loads = nullptr);

/// A test and its opposite, each safe as an operand of `&&`.
struct Condition {
  std::string IfTrue;
  std::string IfFalse;

  static Condition anyOf(llvm::ArrayRef<Condition> Parts);
  static Condition allOf(llvm::ArrayRef<Condition> Parts);
  Condition operator!() const { return {IfFalse, IfTrue}; }
  bool operator==(const Condition &) const = default;
};

/// As hostText, for a value that is used as a truth.
std::optional<Condition> hostCondition(const Facts &Known,
                                       const model::Expression &Source,
                                       std::vector<UniformLoad> *Loads);

} // namespace ksplit::analysis

#endif

// The integer or the address that an operation of a CodeTrace gives.
#ifndef KSPLIT_ANALYSIS_LOOPS_ARITHMETIC_H
#define KSPLIT_ANALYSIS_LOOPS_ARITHMETIC_H

#include "analysis/flow/Facts.h"
#include "analysis/loops/Locals.h"

namespace ksplit::analysis {

struct Outcome {
  std::optional<Polynomial> Value;
  Variation Varies = Variation::Constant;

  std::optional<int64_t> asConstant() const {
    return Value ? Value->asConstant() : std::nullopt;
  }
};

/// The integer or pointer that \p Code reads or writes as what it is.
std::optional<model::PlaceId> scalarOf(const Facts &Analysis,
                                       const model::Expression &Code);

/// Of an operation that touches no memory.
std::optional<Polynomial> combine(Facts &Analysis,
                                  const model::Expression &Code,
                                  llvm::ArrayRef<Outcome> Operands);

/// What a store or an update leaves in a scalar.
std::optional<Polynomial>
storedValue(Facts &Analysis, const model::Expression &Code,
            const Outcome &Given, llvm::function_ref<Polynomial()> OldValue);

} // namespace ksplit::analysis

#endif

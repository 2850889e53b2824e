// Arguments that a variant takes to be constants.
#ifndef KSPLIT_PROGRAM_STAGES_CONSTANTS_H
#define KSPLIT_PROGRAM_STAGES_CONSTANTS_H

#include "analysis/flow/AssumedFolding.h"
#include "program/Variant.h"

namespace ksplit::program {

/// By their names, the integers, flags and enumerations among the arguments
/// whose values at launch the kernel reads.
std::map<std::string, model::PlaceId>
integerArgumentsOf(const analysis::Facts &Analysis);

struct Specialization {
  /// One for each argument.
  std::vector<analysis::HostExpr> Tests;
  analysis::Concealments Concealed;
};

/// Fails if one of \p Assumed is no such argument, or could change a result.
llvm::Expected<Specialization> specialize(analysis::Facts &Analysis,
                                          const plan::Constants &Assumed);

} // namespace ksplit::program

#endif

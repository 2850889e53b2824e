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

/// The pointers that can be assumed to be aligned, by names such as "out % 16".
std::map<std::string, model::PlaceId>
alignmentsOf(const analysis::Facts &Analysis);
/// The value of such a name.
analysis::HostExpr misalignmentOf(model::PlaceId Pointer);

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

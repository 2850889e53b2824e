// Arguments that a variant takes to be constants.
#ifndef KSPLIT_PROGRAM_STAGES_CONSTANTS_H
#define KSPLIT_PROGRAM_STAGES_CONSTANTS_H

#include "program/Variant.h"

namespace ksplit::program {

/// By their names, the integers, flags and enumerations among the arguments
/// whose values at launch the kernel reads.
std::map<std::string, model::PlaceId>
integerArgumentsOf(const analysis::Facts &Analysis);

/// A test for each of \p Assumed. Fails if one is no such argument, or if it
/// could change a result.
llvm::Expected<std::vector<analysis::HostExpr>>
testsOf(analysis::Facts &Analysis, const plan::Constants &Assumed);

} // namespace ksplit::program

#endif

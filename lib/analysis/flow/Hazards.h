// What forbids every cut in a kernel.
#ifndef KSPLIT_ANALYSIS_FLOW_HAZARDS_H
#define KSPLIT_ANALYSIS_FLOW_HAZARDS_H

#include "analysis/flow/Facts.h"

namespace ksplit::analysis {

std::optional<Diagnostic> findHazard(Facts &Analysis);

/// Whether a kernel with a hazard may still be copied whole, to get a register
/// cap. It would wait, recurse or call as the original does.
bool allowsPlainCopy(const Facts &Analysis);

} // namespace ksplit::analysis

#endif

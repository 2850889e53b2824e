// What forbids every cut in a kernel.
#ifndef KSPLIT_ANALYSIS_FLOW_HAZARDS_H
#define KSPLIT_ANALYSIS_FLOW_HAZARDS_H

#include "analysis/flow/Facts.h"

namespace ksplit::analysis {

std::optional<Diagnostic> findHazard(Facts &Analysis);

} // namespace ksplit::analysis

#endif

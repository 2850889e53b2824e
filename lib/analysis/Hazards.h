// What forbids every cut in a kernel.
#ifndef KSPLIT_ANALYSIS_HAZARDS_H
#define KSPLIT_ANALYSIS_HAZARDS_H

#include "analysis/Facts.h"

namespace ksplit::analysis {

std::optional<Diagnostic> findHazard(Facts &Known);

} // namespace ksplit::analysis

#endif

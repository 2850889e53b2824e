// What Folding.h warns of, where the elements of arrays become known.
#ifndef KSPLIT_ANALYSIS_FLOW_ELEMENTFOLDING_H
#define KSPLIT_ANALYSIS_FLOW_ELEMENTFOLDING_H

#include "analysis/flow/Facts.h"

namespace ksplit::analysis {

/// True if what is read from \p Arrays at a constant index may make the
/// arguments of an approximate call constants.
bool mayFoldElements(Facts &Analysis,
                     const std::set<model::VariableId> &Arrays);

} // namespace ksplit::analysis

#endif

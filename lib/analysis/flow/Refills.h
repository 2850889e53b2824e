// An array is one place, so no store to an element ends its old value. A run of
// stores that sets all of it before any read does, at the first of them:
//
//   use(edge);          // Nothing of `edge` is live after this.
//   edge[0] = left(i);
//   edge[1] = right(i);
#ifndef KSPLIT_ANALYSIS_FLOW_REFILLS_H
#define KSPLIT_ANALYSIS_FLOW_REFILLS_H

#include "analysis/memory/PointsTo.h"

namespace ksplit::analysis {

/// The first store of each such run, with its array.
using Refills = llvm::DenseMap<const model::Expression *, model::PlaceId>;

Refills findRefills(const model::Kernel &Kernel, const PointsTo &Pointers);

} // namespace ksplit::analysis

#endif

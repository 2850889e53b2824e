// The steps by which a value is followed back towards the kernel's arguments.
#ifndef KSPLIT_ANALYSIS_HOST_TRACING_H
#define KSPLIT_ANALYSIS_HOST_TRACING_H

#include "analysis/flow/Facts.h"
#include "analysis/host/HostExpr.h"
#include "analysis/host/Returns.h"

namespace ksplit::analysis {

/// Of one value. This also ends a cycle of definitions.
constexpr unsigned MostTracedParts = 64;

/// The operand that gives a sequence its value.
const model::Expression &lastOf(const model::Expression &Source);

/// It is 0 or 1.
bool isTruth(const HostExpr &Value);
/// \p Value as a truth, in the form that Simplify.h can reason about.
HostExpr asTest(const HostExpr &Value);

/// Whether \p Id gets one value, and keeps it.
bool isFixed(const Facts &Analysis, model::PlaceId Id);

/// Of the call that gives \p Source its value, if it has several.
std::vector<Return> returnsBehind(const Facts &Analysis,
                                  const model::Expression &Source);

} // namespace ksplit::analysis

#endif

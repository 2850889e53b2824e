// Takes apart a test of which the host knows only some parts.
#ifndef KSPLIT_ANALYSIS_HOST_WEAKENING_H
#define KSPLIT_ANALYSIS_HOST_WEAKENING_H

#include "analysis/host/HostValues.h"

namespace ksplit::analysis {

/// Holds if \p Value compares a NaN, or a subnormal, which either side may
/// flush.
HostExpr isInDoubt(const HostExpr &Value);

/// Holds whenever \p Test has that \p Outcome in any thread. For `isOn && x[i]`
/// to be true, that is `isOn`.
HostExpr neededFor(const Facts &Analysis, const model::Expression &Test,
                   bool Outcome, LoadFilter IsSteady, Trace &Met);

} // namespace ksplit::analysis

#endif
